"""The bridge as a server on loopback."""
