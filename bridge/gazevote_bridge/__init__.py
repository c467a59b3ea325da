"""Everything in gazevote that does I/O: trackers, the server, files, reports and commands."""
