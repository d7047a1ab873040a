"""The one download path: the handler, its middlewares, and the probes of media."""
