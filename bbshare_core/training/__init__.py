"""The only torch. It turns tasks into outcomes, and is never loaded by the web server."""
