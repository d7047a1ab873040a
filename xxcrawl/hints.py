"""The words that sites tend to use. The names that a standard or one program defines stand with their readers.

A hint sets the order in which rules are tried, and decides only where there is nothing to compare. None is a veto,
except `ACTS`. The words of the id rule are not here, since they may never change.
"""

from __future__ import annotations

import re
from enum import Enum, IntEnum

from xxcrawl.language import later


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Links that are never asked for, since asking might count as the visitor's act.
ACTS = word_set(
    "like likes unlike dislike thank thanks praise zan "
    "vote votes upvote downvote digg rate rating score react report flag add save delete del "
    "remove edit update follow unfollow subscribe unsubscribe fav favorite favourite favorites bookmark collect "
    "watchlater login logout signin signout logoff register signup cart buy purchase checkout pay donate agree consent "
    "track hit hits ping beacon counter stats ulog"
)
ORDERS = word_set("hits likes votes rating score")  # of those, the ones by which a listing may be sorted
ACT_LABEL = _pattern(
    r"点赞|收藏|举报|报错|投票|删除|退出|注销|购买|关注|订阅|登录|注册|按讚|舉報|刪除|購買|^[顶踩赞讚]|[♥♡❤👍👎⚑🗑]"
)
AGE_CHECK = _pattern(
    r"\b(?:18|21) ?(?:\+|years|or older)|\bover (?:18|21)\b|your age|age verif|adults? only"
    r"|[满滿] ?(?:18|十八)|18 ?[岁歲歳]|未成年"
)


class Doubt(Enum):
    """Why a clip may not be its page's own video."""

    ADVERT = later("an advert")
    PREVIEW = later("a preview")
    RELATED = later("another video")
    AUDIO = later("audio")
    DECORATION = later("decoration")
    LOOP = later("a muted looping clip")


# In the name of a key or a class.
DOUBT_IN_NAME = {
    word: doubt
    for doubt, words in {
        Doubt.ADVERT: "ad ads adv advs advert adverts advertising advertisement preroll midroll postroll pauseroll "
        "vast vmap sponsor sponsored sponsors commercial promo promos banner banners guanggao adfront adurl",
        Doubt.PREVIEW: "preview previews teaser teasers trailer trailers hover thumb thumbnail thumbs sprite",
        Doubt.RELATED: "related recommended recommendations recommend suggested suggestions similar upnext next "
        "prev previous trending popular more sidebar others",
        Doubt.AUDIO: "audio audios tts mp3",
        Doubt.DECORATION: "background bg blank placeholder intro outro bumper splash",
    }.items()
    for word in words.split()
}
DOUBT_IN_FILE_NAME = {
    doubt: re.compile(rf"(?<![a-z])(?:{names})(?![a-z])")
    for doubt, names in {
        Doubt.ADVERT: r"ads|(?<=/)ad(?=[-_0-9]*\.)|advert(?:ising|isement)?s?|(?:pre|mid|post)-?roll|banners(?=/)",
        Doubt.PREVIEW: r"previews?|teasers?|trailers?",
        Doubt.DECORATION: r"placeholder|(?<=/)(?:blank|empty|loading|bg|background)(?=[-_0-9]*\.)",
    }.items()
}
# `no-ads` and `has-sidebar` tell of the layout, and `tag-ads` of a post's subject.
NOT_THE_THING = word_set("no not non has with without free is enable enabled disable disabled")
NEUTRAL_CLASS_PREFIXES = tuple(
    f"{word}-" for word in word_set("sc css js show read vjs jw plyr tag category bg content layout next placeholder")
)

# Keys and attributes that hold a video.
PLAYER = word_set("player playerjs plyr videojs clappr flashvars setup")
VIDEO = PLAYER | word_set("video videos movie vod play playback stream mp4 m3u8 webm hls h264 h265 vp8 vp9")
COPIES = word_set(
    "sources source src files formats renditions quality qualities streams variants recordings encodings "
    "transcodings definitions definition resolutions levels flavors progressive derivatives versions mirrors"
)
SOURCE = COPIES | word_set("file url urls uri content download")
PLAYLIST = word_set("playlist episodes parts")
NOT_VIDEO = word_set(
    "image images poster cover logo icon track tracks caption captions subtitle subtitles skin plugins license "
    "drm key sharing share embed api danmaku lib script js type analytics tracking pixel"
)
PLAYER_TAGS = ("video", "video-js", "amp-video", "media-player", "mux-video", "mux-player", "hls-video", "vm-video")
LAZY_SOURCES = ("data-video-src", "data-lazy-src", "data-src", "src")  # a lazy player's `src` is a stand-in
LAZY_FRAMES = ("data-src", "data-lazy-src", "data-litespeed-src", "src")
PLAYER_SETUP = word_set("controls data-setup data-plyr-config")
PLAYER_CODE = (").setup({", "Player({", "__next_f.push")
NAME_KEYS = word_set("name filename id title key")  # whose value is a file's name, and no link to it
ROLE_KEYS = ("type", "kind", "role", "label", "quality")  # whose value may be "ad"
MASTER_PLAYLISTS = word_set("master playlist index")
LABEL_KEYS = ("label", "quality", "res", "data-res", "data-quality", "resolution", "definition", "size", "html", "name")
TYPE_KEYS = ("mimeType", "mime_type", "mimetype", "mime", "contentType", "content_type", "type", "format", "container")
RATE_KEYS = ("bitrate", "bandwidth", "quality")  # numbers by which a better copy is larger
BASES = word_set("base cdn host domain prefix root server")  # of a value that a script puts before a path
HOST_KEYS = ("cdn", "cdnUrl", "cdn_url", "host", "server")
# The heights that words suggest. They order files, and are never reported.
# An episode's id leaves these words out of its file's name, so one more word would change ids.
HEIGHTS = {
    word: height
    for height, words in {
        180: "tiny mini lowest",
        270: "mobile small low lo lq ld 流畅",
        480: "sd std medium med mid 标清",
        720: "hd high hi hq large xl 高清",
        1080: "fhd fullhd xxl highest original orig 超清 蓝光 原画",
        2160: "uhd 4k",
    }.items()
    for word in words.split()
}

# The keys of a record's facts, likeliest first, without these words.
FILLER = word_set("set data video vod media clip url src path uri")
FACT_KEYS = {
    "title": ("title", "name", "headline", "subject", "caption"),
    "author": ("author", "creator", "uploader", "authorname", "account", "owner", "user", "channel"),
    "tags": ("tags", "keywords", "tag"),
    "description": ("description", "desc", "summary", "synopsis", "blurb"),
    "duration": ("duration", "durationseconds", "lengthseconds", "length", "runtime"),
    "date": ("uploaddate", "datepublished", "publishedat", "published", "pubdate", "releasedate", "date", "createdat"),
    "cover": (
        *("poster", "posterimage", "cover", "coverimage", "previewimage", "preview", "thumbnail", "thumbnails"),
        *("image", "images", "pic", "picture", "thumb", "img", "still", "splash", "screenshot"),
    ),
    "own name": ("id", "slug", "uuid", "shortuuid", "guid", "key", "", "link", "permalink", "canonical", "href"),
}
PERSON_KEYS = ("displayName", "name", "nickname", "username", "title")
PICTURE_SIZES = ("large", "high", "medium", "default", "small")
STOCK_TITLES = word_set("video player videoplayer untitled default main null undefined")
NOT_ROWS = word_set(
    "related recommended recommendations suggestions similar upnext next ads sources files formats renditions streams "
    "qualities recordings tracks subtitles captions chapters thumbnails images tags categories genres users authors "
    "comments menu nav navigation breadcrumb breadcrumbs links filters facets"
)

# The class names of a card's parts.
TITLE = word_set("title headline heading name titre titel titulo tit")
SUBTITLE = word_set("subtitle caption")
AUTHOR = word_set("author uploader user username by owner")
DURATION = word_set("duration length runtime")
NOT_TITLE = (AUTHOR | DURATION) | word_set(
    "description desc summary excerpt synopsis date time views label badge tag category genre kicker "
    "byline channel button btn icon count rating score remarks note hidden sr"
)
NO_TITLE_TEXT = _pattern(
    r"[\W\d]*|hd|4k|\d+p|new|(?:read|view|see) more|more|view|https?://\S+|/\S+"
    r"|(?:play|watch|download|video|file|mp4|webm)(?: (?:now|the|this|video|file|mp4|webm|hd|\d+p))*"
    r"|[\d.,]+ ?[km]? (?:views?|comments?)|[\d.,]+ ?[kmg]?i?b|.{1,20} ago|(?:立即)?播放|下载"
    r"|.* thumb(?:nail)?|(?:thumbnail|image|photo|foto)\b.*"
)
PAGE_TITLE_PADDING = re.compile(
    r"^(?:正在播放|在线播放|在线观看)[ :：]*|[-_ ]*(?:免费|高清|全集|完整版)*在线(?:播放|观看)$"
)
PLAY_MARKS = word_set("play video duration vod vodlist episode")
ALBUM_MARKS = word_set("album playlist folder directory")
PHOTO_MARKS = word_set("image photo")
ADVERT_BADGES = word_set("advertisement sponsored promoted anzeige publicité 广告 廣告 推广")
COUNT_OF_VIDEOS = _pattern(r"\b\d{1,6} ?(?:videos|vidéos|clips|episodes|épisodes|items|个视频)")

# Pictures.
DECORATIONS = word_set("logo logos icon icons avatar avatars gravatar emoji flag badge default placeholder")
PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:spacer|blank|empty|pixel|placeholder|loading|loader|load|lazy|lazyload|trans|transparent|1x1|px)"
    r"(?:[/_.-][\w-]{0,40})?\.(?:gif|png)$|/(?:placeholder|loading|blank|no-?(?:image|pic|thumb|poster))\.\w+$|\.svg$"
    r"|/avatars/|sprites?\.|storyboard|timeline-?previews"
)
NAMESAKE_ENDING = re.compile(r"[-_.](?:poster|thumb|thumbnail|cover|mp4|webm|mkv|mov)$")  # kite-poster.jpg
PICTURE_ATTRIBUTE = re.compile(r"src|original|lazy|thumb|poster|image|img|cover|bg|background|echo|pic")
MOVING_PICTURE_ATTRIBUTE = re.compile(r"preview|video|hover|error|fallback|placeholder|alt|sprite|gif")


class Region(IntEnum):
    """The part of a page in which an element stands. A higher one is less likely to hold the listing."""

    CONTENT = 0
    SHELF = 1
    SIDE = 2
    MENU = 3


REGION_IN_NAME = {
    word: region
    for region, words in {
        Region.SHELF: "carousel slider swiper slick slideshow hero popular trending featured hot",
        Region.SIDE: "sidebar aside related recommended recommendations suggested suggestions similar upnext",
        Region.MENU: "nav navbar navi navigation menu submenu dropdown breadcrumb breadcrumbs crumbs footer "
        "pagination pager paging paginator pagenavi tags tagcloud share social comments filters toolbar "
        "ad ads advert adverts advertisement advertising sponsor sponsored adsbygoogle",
    }.items()
    for word in words.split()
}
REGION_IN_HEADING = {
    Region.SIDE: _pattern(r"^(?:related|similar|up next)\b|\byou (?:may|might) (?:also )?like\b|猜你喜欢|相关"),
    Region.SHELF: _pattern(r"popular|trending|featured|most (?:viewed|watched)|top rated|热门|热播|排行|推荐"),
}
MENU_ROLES = word_set("navigation menu menubar banner contentinfo")


class Target(Enum):
    """What a link's address suggests of the page behind it."""

    VIDEO = "video"
    UNKNOWN = "page"
    ALBUM = "album"
    CATEGORY = "category"
    OTHER = "other"  # tags, people, accounts and the like


TARGET_IN_ADDRESS = {
    word: target
    for target, words in {
        Target.VIDEO: "watch w v video videos vid vod voddetail vodplay viewkey videoid play player episode episodes "
        "ep clip clips movie movies film films talk talks shorts embed trailer trailers",
        Target.ALBUM: "album albums albumid series season seasons playlist playlists collection collections gallery "
        "galleries folder dir show shows course courses",
        Target.CATEGORY: "category categories cat genre genres channel channels topic topics vodtype vodshow type "
        "list sort order orderby",
        Target.OTHER: "tag tags label user users u uid member members profile author authors uploader actor actors "
        "speaker speakers people person account search vodsearch about contact privacy terms help faq share feed "
        "rss comments ad ads click out go redirect",
    }.items()
    for word in words.split()
}
PLURALS = word_set("videos episodes clips movies films talks trailers shorts")
FRONT_PAGES = PLURALS | word_set("latest new newest popular all archive browse home page")

# The way from a video's page to its player.
PLAY_LABEL = _pattern(
    r"[▶►▷]|[▶►▷ ]*(?:(?:play|watch)(?: (?:it|now|online|video|movie|film|free|the|this|full|episode|clip))*"
    r"|(?:立即|立刻|马上|在线|点击|开始|免费|線上|點擊)?(?:播放|观看|觀看)|正片|再生)[ ▶►▷!»>]*"
)
TRAILER_LABEL = _pattern(r"(?:watch |official )?(?:trailer|teaser)|[预預]告片?")
EPISODE_LABEL = _pattern(r"(第|episode|ep\.?|part|p|e)? ?0*([0-9]{1,9}) ?([集话話期])?")
DOWNLOAD = _pattern(r"download|下载|下載")
PLAYER_ADDRESS = _pattern(r"embed|play|video|/[ev]/|/share/|m3u8")
PAGE_ADDRESS = _pattern(r"/embed|/watch\b|/player\b|/iframe")
DATA_ADDRESS = _pattern(r"\.(?:json|xml)\b|/api/|/ajax/|json$")
LISTING_ADDRESS = re.compile(r"(?:videos|clips|movies|films|episodes|list|posts|items)(?:\.json|\.php|/)?(?:\?|$)")
VIDEO_DATA = VIDEO | word_set("source sources media playlist clip clips streams")
WIDGET_ADDRESS = _pattern(
    r"//ads?[0-9]*\.|/(?:ads?|pagead|adverts?|banners?|widgets?|comments?|recaptcha|buttons?|consent|maps)[/.?]"
)
ADVERT_SIZES = ((300, 250), (728, 90), (160, 600), (300, 600), (336, 280), (970, 250), (320, 100))
REQUESTS = word_set("fetch get post getjson json ajax open axios load")
PLAYING_CODE = _pattern(r"\bsrc\b|player|\bsources?\b|play_?url|\bplay\(|\bhls")
LISTING_CODE = re.compile(r"\.then\(\w+\)|(?:=>|function|await).{0,400}?(?:[eE]ach\(|\.map\(|\bfor ?\()", re.DOTALL)
APPENDING_CODE = re.compile(r"innerHTML ?\+=|insertAdjacentHTML|\.append\(")
ON_DEMAND = _pattern(r"click|scroll|intersect|\bfunction +\w")
SETTINGS = word_set("config cfg settings manifest endpoint api")

# Pagers in markup.
NEXT_LABEL = re.compile(
    r"(?:go to |view |show |see )?(?:the )?(?:next|older|earlier)(?: \d+)?(?: page| (?!steps)[a-z]{3,12}s)?"
    r"|下一?[页頁]|[后後]一?[页頁]|较早的?文章|次へ|次のページへ?|다음|nächste(?: seite)?|weiter|(?:page )?suivante?"
    r"|siguiente|próxim[ao]|далее|следующая"
)
MORE_LABEL = re.compile(r"(?:(?:load|show|view|see) )?more(?: [a-z]{3,10}s)?|(?:点击)?(?:加载|查看)?更多")
LOAD_LABEL = re.compile(r"load more(?: videos)?|(?:点击)?加载更多")  # "show more" may only unfold a text
LAST_PAGE_ATTRIBUTE = re.compile(r"data-(?:max|(?:max|total|last)[-_]?(?:num[-_])?pages?|pages)")
BACK_LABEL = re.compile(r"(?:prev|previous|newer|first|last)(?: page| posts)?|back|上一?[页頁]|[首尾末][页頁]")
BUTTON_PICTURE = re.compile(r"(?:^|/)(?:btn|page|arrow)?[-_]?(next|prev|first|last)(?:[-_]?page)?\.(?:gif|png|svg)$")
NEXT_ARROWS = word_set("> › → ❯ ▶ ► 〉 〉 ＞ ⟩")
NEXT_OR_LAST_ARROWS = word_set("» ≫") | {arrow * 2 for arrow in NEXT_ARROWS}
NOT_NEXT_CLASSES = word_set("prev previous first last end disabled carousel slider swiper slick owl")
PAGER_CLASSES = word_set("pagination pager paging paginator page pages pagenavi pagenav pagelist pagebar")
CURRENT_CLASSES = word_set("current active selected on cur")
STATED_TOTAL = (r"共有?\s*(\d{1,7})\s*[条部]", r"\b\d+ ?[-–] ?\d+ of (\d{1,7})\b")
TOTAL_IN_HEADING = (
    r"<h1[^<>]{0,200}>(?:[^<>]{0,100}[ (（])?(?!(?:19|20)\d\d\b)(\d{1,7}) ?(?:videos|episodes|results|个视频)"
)

# Pagers in addresses and in data, by names without case or separators.
PAGE_KEYS = ("page", "currentpage", "pg", "pageno", "pagenum", "pagenumber", "pageindex", "pn", "paged", "p")
OFFSET_KEYS = ("offset", "start", "skip", "startindex", "limitstart", "from")
COUNTER_KEYS = (*PAGE_KEYS, *OFFSET_KEYS)
PAGE_IN_PATH = re.compile(r"(?:(?:^|[/_-])(?:page|seite|pg)|[/_-]p(?![/_=-]?\d{5}))[/_=-]?(\d{1,6})(?=$|[/_.-])")
PAGE_SIZE_KEYS = ("limit", "count", "size", "perpage", "pagesize")
NEXT_KEYS = ("next", "nexturl", "nextpageurl", "nextpage", "nextlink", "nexthref", "odatanextlink")
BACK_KEYS = word_set("prev previous first last self")
MORE_KEYS = ("hasmore", "hasnext", "hasnextpage", "more")
LAST_PAGE_KEYS = ("pagecount", "totalpages", "totalpage", "lastpage", "pages", "numpages", "nbpages")
TOTAL_KEYS = ("total", "totalcount", "totalresults", "totalitems", "totalelements", "numfound")
# Each key of a cursor, and the parameter that takes it.
CURSOR_KEYS = {
    "nextpagetoken": "pageToken",
    "nextcursor": "cursor",
    "endcursor": "after",
    "after": "after",
    "cursor": "cursor",
    "continuation": "continuation",
    "nexttoken": "next_token",
    "nextoffset": "offset",
    "next": "cursor",
}
