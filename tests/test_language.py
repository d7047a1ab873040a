import ast
import json
import re
import string

import pytest

from tests import catalogue
from xxcrawl import language
from xxcrawl.desk import cli
from xxcrawl.desk.admin.api import LogLine
from xxcrawl.desk.admin.runs import last_run_in_log, run_of_task
from xxcrawl.desk.host import Job, read_script, run_script
from xxcrawl.errors import CrawlError, Reason, UsageError, with_reason
from xxcrawl.plan.load import load_profile

CHINESE = re.compile("[一-鿿]")


def placeholders(text):
    """Those of `str.format` in any order, and those of `%` in theirs."""
    fields = {(name, spec, conversion) for _, name, spec, conversion in string.Formatter().parse(text) if name}
    return fields, re.findall(r"%(?:\(\w+\))?[sdr]", text)


def pairs():
    for message in list(catalogue.updated())[1:]:
        if message.pluralizable:
            yield message.id[1], message.string[0] if message.string else ""
        else:
            yield message.id, message.string


def test_every_message_has_a_translation():
    untranslated = [english for english, chinese in pairs() if not chinese]
    assert not untranslated, "run `python -m tests.catalogue`, and translate these"
    assert not [message.id for message in catalogue.read() if message.id and message.fuzzy]


def test_no_sentence_reaches_an_error_the_log_or_the_screen_without_tr():
    outlets = re.compile(
        r"(Xxcrawl|Usage|Crawl|Store|Breach|ArgumentType)Error|refusal|print|progress|warn(ing)?|breach"
    )
    bare = []
    for path in (catalogue.ROOT / "xxcrawl").rglob("*.py"):
        for call in (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)):
            texts = [keyword.value for keyword in call.keywords if keyword.arg == "help"]
            texts += call.args if outlets.fullmatch(ast.unparse(call.func).rpartition(".")[2]) else []
            parts = [part for text in texts for part in (text.values if isinstance(text, ast.JoinedStr) else [text])]
            if any(re.search("[a-z]{2} [a-z]{2}", str(part.value)) for part in parts if isinstance(part, ast.Constant)):
                bare.append(f"{path.relative_to(catalogue.ROOT)}:{call.lineno}")
    assert not bare, "wrap these in `tr`, as docs/commands.md shows"


def test_a_translation_has_the_placeholders_of_its_message():
    assert not [pair for pair in pairs() if pair[1] and placeholders(pair[0]) != placeholders(pair[1])]


def test_a_message_is_given_exactly_the_values_that_it_names():
    calls = [
        node
        for path in (catalogue.ROOT / "xxcrawl").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr"
    ]
    assert not [ast.unparse(call) for call in calls if isinstance(call.args[0], ast.JoinedStr)]
    for call in (call for call in calls if call.keywords and isinstance(call.args[0], ast.Constant)):
        names = {field[0] for field in placeholders(call.args[0].value)[0]}
        assert names == {keyword.arg for keyword in call.keywords}, ast.unparse(call)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_SG"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LANGUAGE": "en_GB:zh_CN"}, "en"),
        ({"LANGUAGE": "fr:zh_CN"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "Chinese (Simplified)_China.936"}, "zh"),
    ],
)
def test_the_locale_chooses_the_language(monkeypatch, variables, expected):
    for name in "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, variables.get(name, ""))
    assert language.of_the_user() == expected


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_help_is_chinese_down_to_argparses_words_and_then_english_again(command, capsys):
    def help_text(*options):
        with pytest.raises(SystemExit):
            cli.main([command, *options, "--help"])
        return capsys.readouterr().out.rpartition("\n  xxcrawl ")[0]  # the example is the same in both

    chinese = help_text("--lang", "zh")
    assert chinese.startswith("用法：")
    assert not re.search(r"\b(options|arguments|the|default)\b", chinese)
    assert not CHINESE.search(help_text())


def test_lang_overrides_the_locale_on_either_side_of_the_command(xxcrawl, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert "缺少必需的参数" in xxcrawl("bundle").stderr
    for arguments in ("--lang", "en", "profile", "no.py"), ("profile", "no.py", "--lang=en"):
        assert xxcrawl(*arguments).stderr.startswith("can't use the bundle no.py")
    wrong = xxcrawl("profile", "no.py", "--lang", "fr")
    assert (wrong.returncode, "--lang：必须是" in wrong.stderr) == (2, True)


def test_a_learned_profile_differs_only_in_its_comments(xxcrawl, new_site, tmp_path):
    site, lines = new_site(8, per_page=4), {}
    for name in "en", "zh":
        assert xxcrawl("learn", site.url, "--no-browser", "-o", f"{name}.toml", "--lang", name).returncode == 0
        lines[name] = (tmp_path / f"{name}.toml").read_text("utf-8").splitlines()
    for english, chinese in zip(lines["en"], lines["zh"], strict=True):
        assert CHINESE.search(chinese) if english.startswith("#") else chinese == english


def test_the_contact_sheet_is_chinese(xxcrawl, site, tmp_path):
    assert xxcrawl("inspect", site.url, "--html", "sheet.html", "--lang", "zh").returncode == 0
    sheet = (tmp_path / "sheet.html").read_text("utf-8")
    assert '<html lang="zh">' in sheet
    assert "前 3 个视频中有 3 个可以下载" in sheet


def test_json_and_the_store_are_the_same_in_chinese(xxcrawl, site, tmp_path):
    del site.web.routes["/watch/2"]
    runs = (xxcrawl("crawl", site.url, "--json", "--lang", name) for name in ("en", "zh"))
    english, chinese = (sorted(run.stdout.splitlines()) for run in runs)
    assert chinese == english
    assert [json.loads(line)["source_id"] for line in chinese] == ["1", "3"]
    site.web.routes["/robots.txt"] = "User-agent: *\nDisallow: /watch/3"
    assert "禁止访问" in xxcrawl("crawl", site.url, "--store", "kept", "--lang", "zh").stderr
    assert xxcrawl("fetch", f"{site.web.origin}/watch/3", "--store", "kept", "--lang", "zh").returncode == 1
    stored = "".join(path.read_text("utf-8") for path in (tmp_path / "kept").rglob("*.ndjson"))
    assert "robots.txt bars" in stored
    assert not CHINESE.search(stored)
    assert "\\u" not in stored


def test_status_reads_the_log_of_a_chinese_bundle(site, host_python, tmp_path):
    path = tmp_path / "kites.py"
    assert cli.main(["bundle", site.url, "-o", str(path), "--lang", "zh"]) == 0
    assert path.stat().st_size <= 1.13 * 2**20

    def last_run(ending):
        log = run_script(read_script(path), tmp_path, Job(10, python=[host_python])).stderr.splitlines()
        lines = [f"[scriptcrawler:script] drive=k {line}" for line in log]
        lines = ["[scriptcrawler] drive=k start crawl", *lines, f"[scriptcrawler] drive=k {ending}"]
        return last_run_in_log("k", [LogLine(at="", message=line) for line in lines])

    del site.web.routes["/watch/2"]
    [skipped] = last_run("crawl done target=9 new=2 skipped=0").skipped
    assert (skipped.source_id, skipped.reason, "返回 HTTP 404" in skipped.message) == ("2", Reason.NOT_FOUND, True)
    del site.web.routes["/videos"]
    failure = last_run("crawl failed: exit status 1").failure
    assert (failure.reason, "返回 HTTP 404" in failure.message) == (Reason.NOT_FOUND, True)
    loader = path.read_text("utf-8").partition("PAYLOAD = ")[0]
    assert all(CHINESE.search(words) for words in re.findall('"failed: (.+)', loader) or [""])


@pytest.mark.parametrize("reason", Reason)
def test_status_finds_the_reason_in_a_chinese_error_of_v3(reason):
    with language.speaking("zh"):
        assert CHINESE.search(reason.label)
        message = with_reason(CrawlError(reason, language.tr("it has no page")))
        failure = run_of_task({"state": "failed", "message": message}, {}).failure
    assert (failure.reason, failure.message) == (reason, "它没有页面")


def test_translations_keep_the_words_that_the_host_looks_for():
    for english, chinese in pairs():
        assert chinese.startswith("failed: ") == english.startswith("failed: "), english


@pytest.mark.parametrize("line", ["name = “风筝”", 'name = "风筝”', "name = ‘风筝’ # x", "tags = [\n「风筝」]"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\ndelay = 1\r\n"])
def test_chinese_quotation_marks_in_a_profile_are_named(tmp_path, line, ending):
    path = tmp_path / "kites.toml"
    path.write_bytes(f'url = "https://example.test/"\n{line}{ending}'.encode())
    with pytest.raises(UsageError, match=f"line {2 + line.count(chr(10))} has the Chinese quotation marks"):
        load_profile(path)
    with language.speaking("zh"), pytest.raises(UsageError, match="中文引号"):
        load_profile(path)


def test_chinese_quotation_marks_within_a_text_are_not_blamed(tmp_path):
    path = tmp_path / "kites.toml"
    path.write_text('url = "https://example.test/"\nname = "“风筝”" oops # “x”\n', "utf-8")
    with pytest.raises(UsageError, match="not valid TOML"):
        load_profile(path)
