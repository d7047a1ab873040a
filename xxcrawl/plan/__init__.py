"""A site's profile: read from TOML, checked, compiled, and applied to pages."""
