"""The demo sites: seeded, made-up listings, rendered whole on the server."""

from gazevote_bridge.sites.server import SITES, serve_site
from gazevote_bridge.sites.site import Site

__all__ = ["SITES", "Site", "serve_site"]
