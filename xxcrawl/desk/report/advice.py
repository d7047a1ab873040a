"""What to try after each kind of fault. docs/errors.md has the longer answers."""

from xxcrawl.errors import Reason

_IN_THE_LISTING = {
    Reason.NO_VIDEO: (
        "Give the page that lists the videos, or the site's feed, sitemap or JSON API. "
        "If this is that page, run `xxcrawl init` on it and set listing.rows."
    ),
    Reason.NOT_FOUND: "Check the address in a browser.",
}
_ANYWHERE = {
    Reason.NOT_FOUND: "Nothing, if other videos work: the site has removed this one.",
    Reason.NO_VIDEO: (
        "Open the page in a browser, and see in its network panel where the video's address comes from. "
        "Then run `xxcrawl init` and set video.media, or add a [[hops]] table."
    ),
    Reason.BAD_MEDIA: "If it plays in a browser, its server wants a header: set Referer or Origin in [headers.media].",
    Reason.UNSUPPORTED: "Nothing: 91 imports plain files and finished HLS streams without DRM.",
    Reason.TRIAL: "Nothing: the site shows guests only a part of it.",
    Reason.SHARED_FILE: "Nothing, if other videos work: the site shows a notice or an advert in its place.",
    Reason.INVALID: "Check the profile's templates and headers.",
    Reason.FILTERED: "Loosen the profile's [filter].",
    Reason.ROBOTS: "Look for a feed or sitemap that robots.txt allows, or ask the site's owner.",
    Reason.PRIVATE: "If the site is your own, give it by its private address.",
    Reason.CHALLENGE: "Look for the site's feed or API, or ask its owner to let xxcrawl in.",
    Reason.LOGIN: "If you have an account that may be used for this, put its cookie under [cookies].",
    Reason.BLOCKED: "Check that it opens in a browser on this network. If you need a proxy there, give --proxy.",
    Reason.RATE_LIMITED: "Wait, then set `delay = 2` and `concurrency = 1` in a profile.",
    Reason.UNAVAILABLE: "Check the address and the network, or try again later.",
    Reason.TIMEOUT: "Try again later, or through --proxy.",
    Reason.OVER_LIMIT: "Give a smaller page; docs/limits.md lists the limits.",
    Reason.CERTIFICATE: "If the site is your own, name its authority's certificate in SSL_CERT_FILE.",
    Reason.PROXY: "Check the proxy's address, user name and password.",
    Reason.PROFILE: "Correct that key of the profile, or remove it to have the value found automatically.",
    Reason.NOT_STORED: "Crawl once without `offline`, so that the store has it.",
    Reason.INTERNAL: "Report it, with the page saved from a browser.",
}


def advice_on(reason: Reason, in_listing: bool = False) -> str:
    return _IN_THE_LISTING[reason] if in_listing and reason in _IN_THE_LISTING else _ANYWHERE[reason]
