"""The bounds of a crawl. docs/limits.md gives them to users."""

PAGE_BYTES = 16 << 20  # after decompression
LISTING_BYTES = 50 << 20  # what the sitemap protocol allows
PLAYLIST_BYTES = 8 << 20
PLAYLIST_HOSTS = 100
ROBOTS_BYTES = 512 << 10  # RFC 9309 asks for at least 500 KiB
PROBE_BYTES = 32 << 10
REQUEST_SECONDS = 30
REDIRECTS = 10

SITE_REQUESTS = 4
MEDIA_REQUESTS = 8
RETRY_PAUSES = (0.25, 1.0, 4.0)
HOLD_SECONDS = 900  # the longest Retry-After that a run sits out

LISTING_PAGES = 20_000
LISTING_DEPTH = 6
LEARNING_REQUESTS = 40  # that led to no video
SAMPLES = 3
HOP_DEPTH = 3
HOP_PAGES = 6
FILES_TRIED = 8
COVERS_TRIED = 4
CHALLENGES_IN_A_ROW = 5
REFUSALS_IN_A_ROW = 30

VIDEOS_AHEAD = 10  # the host buffers six more
LINK_AGE_SECONDS = 300

TIMEOUTS_RETRIED = 1
OUTAGE_PAUSES = 16  # of the longest retry pause: with the retries before them, a little over a minute
