"""The plan. A profile compiles to one, and a run that learns adds to it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from xxcrawl.language import tr
from xxcrawl.plan.expression import Compiler, Expression, Rule
from xxcrawl.plan.fields import VIDEO_KEYS
from xxcrawl.plan.paging import PAGING_KEYS, Paging
from xxcrawl.plan.routes import HOP_KEYS, ROUTE_KEYS, SETUP_KEYS, Hop, Route
from xxcrawl.plan.rows import GROUP_KEYS, Rows
from xxcrawl.plan.table import Table, refusal

PLAN_KEYS = ("setup", "listing", "video", "hops", "routes", "leave_out", "relearn")
_LISTING_KEYS = (*GROUP_KEYS, *PAGING_KEYS, "source", "groups", "whole_link_ids")


@dataclass(frozen=True)
class Plan:
    setup: tuple[Hop, ...]  # requests whose fields every later template can use
    setup_rules: tuple[Rule, ...]
    source: Expression | None  # the address at which the listing really is
    source_rule: Rule
    row_fields: Rows  # `[listing]`: with rows, the first group; without, fields for whichever groups are found
    groups: tuple[Rows, ...]
    paging: Paging
    whole_link_ids: tuple[str, ...]  # the shapes of links whose key is shared by different videos
    video: Route  # `[video]` and `[[hops]]`, whose fields win over all others
    routes: tuple[Route, ...]  # alternatives, tried in order
    leave_out: tuple[str, ...]  # files, pictures and texts that are the site's and no video's
    relearns: bool  # whether a miss of the stated rules leads to learning, and not to a failure

    @classmethod
    def compile(cls, compiler: Compiler, profile: Table) -> Plan:
        setup_tables = profile.tables("setup", SETUP_KEYS)
        setup = tuple(Hop.compile(compiler, table) for table in setup_tables)
        if setup and setup[0].link:
            raise refusal(setup_tables[0].path_of("link"), tr("needs a request before it, whose reply holds the link"))
        listing = profile.table("listing", _LISTING_KEYS)
        source, paging = compiler.expression(listing, "source"), Paging.compile(compiler, listing)
        first = Rows.compile(compiler, listing)
        others = [Rows.compile(compiler, group) for group in listing.tables("groups", GROUP_KEYS)]
        return cls(
            setup,
            tuple(table.data for table in setup_tables),
            source,
            listing.data.get("source"),
            first.only_ids() if first.is_pinned and profile.flag("relearn") else first,
            (*[first] * first.is_pinned, *others),
            paging,
            tuple(listing.texts("whole_link_ids")),
            Route.compile(compiler, profile.table("video", ("fields", *VIDEO_KEYS)), profile.tables("hops", HOP_KEYS)),
            tuple(Route.compile(compiler, route) for route in profile.tables("routes", ROUTE_KEYS)),
            tuple(profile.texts("leave_out")),
            profile.flag("relearn"),
        )

    def as_profile(self) -> dict[str, Any]:
        """The keys that compile to this plan, but for `[video]` and `[[hops]]`, which only people write."""
        first, *others = [group.rules for group in self.groups] or [self.row_fields.rules]
        listing = {
            "source": self.source_rule,
            **first,
            **self.paging.rules,
            "whole_link_ids": list(self.whole_link_ids),
            "groups": others,
        }
        keys = {
            "relearn": self.relearns,
            "leave_out": list(self.leave_out),
            "setup": list(self.setup_rules),
            "listing": {key: value for key, value in listing.items() if value or value == 0},
            "routes": [route.rules for route in self.routes],
        }
        return {key: value for key, value in keys.items() if value}
