"""What to try after each kind of fault. docs/errors.md has the longer answers."""

from xxcrawl.errors import Reason
from xxcrawl.language import later, tr

_IN_THE_LISTING = {
    Reason.NO_VIDEO: (
        later(
            "Give the page that lists the videos, or the site's feed, sitemap or JSON API. If this is that "
            "page, run `xxcrawl learn` on it."
        )
    ),
    Reason.NOT_FOUND: later("Check the address in a browser. If it opens there, run `xxcrawl learn` on the profile."),
}
_ANYWHERE = {
    Reason.NOT_FOUND: later("Nothing, if other videos work: the site has removed this one."),
    Reason.NO_VIDEO: (
        later("Run `xxcrawl learn` on the site. If you have the address of one video's file, give it with --media.")
    ),
    Reason.BAD_MEDIA: later(
        "Nothing, if other videos work: this one's file is gone or broken. If none works, run `xxcrawl inspect`."
    ),
    Reason.UNSUPPORTED: later("Nothing: 91 imports plain files and finished HLS streams without DRM."),
    Reason.TRIAL: later("Nothing: the site shows guests only a part of it."),
    Reason.SHARED_FILE: later("Nothing, if other videos work: the site shows a notice or an advert in its place."),
    Reason.INVALID: later("Check the profile's templates and headers."),
    Reason.FILTERED: later("Loosen the profile's [filter]."),
    Reason.ROBOTS: later("Look for a feed or sitemap that robots.txt allows, or ask the site's owner."),
    Reason.PRIVATE: later("If the site is your own, give it by its private address."),
    Reason.CHALLENGE: later("Look for the site's feed or API, or ask its owner to let xxcrawl in."),
    Reason.LOGIN: later("If you have an account that may be used for this, put its cookie under [cookies]."),
    Reason.BLOCKED: later("Check that it opens in a browser on this network. If you need a proxy there, give --proxy."),
    Reason.RATE_LIMITED: later("Wait, then set `delay = 2` and `concurrency = 1` in a profile."),
    Reason.UNAVAILABLE: later("Check the address and the network, or try again later."),
    Reason.TIMEOUT: later("Try again later, or through --proxy."),
    Reason.OVER_LIMIT: later("Give a smaller page; docs/limits.md lists the limits."),
    Reason.CERTIFICATE: later("If the site is your own, name its authority's certificate in SSL_CERT_FILE."),
    Reason.PROXY: later("Check the proxy's address, user name and password."),
    Reason.PROFILE: later("Run `xxcrawl learn` on the profile to renew it, or correct that key."),
    Reason.NOT_STORED: later("Crawl once without `offline`, so that the store has it."),
    Reason.INTERNAL: later("Report it, with the page saved from a browser."),
}
_REFUSED_FILE = later("If it plays in a browser, its server wants a header: set Referer or Origin in [headers.media].")
_WHEN_LEARNING = {
    Reason.NO_VIDEO: later("Give the page that lists the videos, or the address of one video's file with --media."),
    Reason.NOT_FOUND: later("Check the address in a browser."),
    Reason.PROFILE: later("Run `xxcrawl inspect` on the site to see what its pages have."),
}


def advice_for_learning(reason: Reason) -> str:
    return tr(_WHEN_LEARNING.get(reason) or _ANYWHERE[reason])


def advice_on_refused_file() -> str:
    return tr(_REFUSED_FILE)


def advice_on(reason: Reason, in_listing: bool = False) -> str:
    return tr(_IN_THE_LISTING[reason] if in_listing and reason in _IN_THE_LISTING else _ANYWHERE[reason])
