"""The 91 host's side of the wire: jobs, ids, v1 and v2 events, and the v3 dialogue. Knows no HTML."""
