"""The routes of each built-in kind, and its successful replies.

A route gives a `Response`, or data to send as JSON. A path that ends in `*` is a prefix.
"""

from base64 import encodebytes
from collections.abc import Callable, Mapping
from typing import Any
from xml.sax.saxutils import escape

import msgspec

from plait.engines.fields import dig, rows
from plait.sim.asked import Asked, Missing
from plait.sim.corpus import MARK
from plait.sim.messages import Response

Route = Callable[[Asked], object]
Routes = Mapping[str, Route]

_DATE = "%Y-%m-%d"
_GOOGLE_DATE = "%b %d, %Y"
_RFC_822 = "%a, %d %b %Y %H:%M:%S GMT"
_MARKDOWN = "text/markdown; charset=utf-8"

ZHIHU_QUOTA = "GET /api/v1/quota"


def _aihot_items(ask: Asked) -> object:
    items = [
        {
            "title": hit.title,
            "summary": hit.snippet,
            "source": {"name": MARK},
            "links": {"aihot": hit.url, "original": hit.url},
            "publishedAt": ask.date(hit),
        }
        for hit in ask.hits(str(ask.fields.get("q") or ask.request.path))
    ]
    return {"schemaVersion": 1, "items": items}


def _bing_feed(ask: Asked) -> Response:
    items = "".join(
        f"<item><title>{escape(hit.title)}</title><link>{hit.url}</link><description>"
        f"{hit.snippet}</description><pubDate>{ask.date(hit, _RFC_822)}</pubDate></item>"
        for hit in ask.hits(ask.text("q"))
    )
    feed = f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'
    return Response(feed.encode(), content_type="text/xml; charset=utf-8")


def _doubao(result: object) -> object:
    return {"ResponseMetadata": {"RequestId": MARK}, "Result": result}


def _exa_search(ask: Asked) -> object:
    found = ask.rows("query", snippet="highlights", date="publishedDate")
    return {"results": [row | {"highlights": [row["highlights"]]} for row in found]}


def _firecrawl_scrape(ask: Asked) -> object:
    page = ask.page("url")
    about = {"title": page.title, "sourceURL": page.url, "url": page.url, "statusCode": 200}
    return {"success": True, "data": {"markdown": page.markdown, "metadata": about}}


def _github_search(ask: Asked) -> object:
    items = ask.rows("q", "html_url", "full_name", "description", "pushed_at")
    return {"total_count": len(items), "items": items}


def _github_file(ask: Asked) -> object:
    content = encodebytes(ask.corpus.page(ask.request.path).markdown.encode()).decode()
    return {"type": "file", "encoding": "base64", "name": "README.md", "content": content}


def _kimi_search(ask: Asked) -> object:
    return {"search_results": ask.rows("text_query", date="date", stamp=_DATE)}


def _wikipedia_search(ask: Asked) -> object:
    found = [
        {"ns": 0, "title": hit.title, "snippet": hit.snippet, "timestamp": ask.date(hit)}
        for hit in ask.hits(ask.text("srsearch"))
    ]
    return {"query": {"searchinfo": {"totalhits": len(found)}, "search": found}}


def _zhihu_search(ask: Asked) -> object:
    items = [
        {"Title": h.title, "Url": h.url, "ContentText": h.snippet, "EditTime": ask.seconds(h)}
        for h in ask.hits(ask.text("Query"))
    ]
    return {"Code": 0, "Data": {"HasMore": False, "Items": items}}


def _zhihu_quota(ask: Asked) -> object:
    left = 1_000_000_000 if ask.quota_left is None else ask.quota_left
    return {"Code": 0, "Data": [{"APIID": "global_search", "RemainingQuota": left}]}


def _zhipu_message(ask: Asked) -> object:
    found = ask.rows("messages.0.content", "link", snippet="content", date="date", stamp=_DATE)
    block = {"type": "tool_result", "content": [{"type": "text", "text": found}]}
    if not ask.fields.get("stream"):
        return {"type": "message", "role": "assistant", "content": [block]}
    events: list[dict[str, Any]] = [
        {"type": "message_start", "message": {"role": "assistant", "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_stop"},
    ]
    stream = b"".join(
        b"event: %s\ndata: %s\n\n" % (event["type"].encode(), msgspec.json.encode(event))
        for event in events
    )
    return Response(stream, content_type="text/event-stream")


def _rerank(ask: Asked) -> object:
    """A document scores by its share of the query's words."""
    words = set(ask.text("query").lower().split())
    scores = [
        len(words.intersection(str(document).lower().split())) / len(words)
        for document in rows(ask.fields, "documents")
    ]
    return {"results": [{"index": i, "relevance_score": s} for i, s in enumerate(scores)]}


def _decide(ask: Asked) -> object:
    """The same subject always gets the same choice."""
    choices = dig(ask.fields, "questions.depth.criteria")
    if not choices or not isinstance(choices, dict):
        raise Missing("questions.depth.criteria")
    return {"answers": {"depth": {"choice": list(choices)[len(ask.text("state")) % len(choices)]}}}


ROUTES: Mapping[str, Routes] = {
    "aihot": {
        "GET /api/v1/agent*": lambda ask: Response(
            ask.corpus.page(ask.request.path).markdown.encode(), content_type=_MARKDOWN
        ),
        "GET /api/v1/*": _aihot_items,
    },
    "anysearch": {
        "POST /v1/search": lambda ask: {"code": 0, "data": {"results": ask.rows("query")}},
        "POST /v1/extract": lambda ask: {"code": 0, "data": ask.read("url")},
    },
    "baidu": {
        "POST /v2/ai_search/web_search": lambda ask: {
            "references": ask.rows(
                "messages.0.content", snippet="content", date="date", stamp="%Y-%m-%d %H:%M:%S"
            )
        },
    },
    "bing-rss": {"GET /search": _bing_feed},
    "brave": {
        "GET /res/v1/web/search": lambda ask: {
            "type": "search",
            "web": {"results": ask.rows("q", snippet="description", date="page_age")},
        },
    },
    "cohere": {"POST /v2/rerank": _rerank},
    "crawl4ai": {
        "GET /search": lambda ask: {"results": ask.rows("q")},
        "POST /scrape": lambda ask: {"ok": True, **ask.read("url", "markdown")},
    },
    "dashscope": {"POST /compatible-mode/v1/systemone": _decide},
    "deepseek": {
        "POST /v1/tools/search": lambda ask: {
            "results": ask.rows("query", snippet="summary", date="date")
        },
        "POST /v1/tools/fetch": lambda ask: ask.read("url"),
    },
    "doubao": {
        "POST /search_api/web_search": lambda ask: _doubao(
            {"WebResults": ask.rows("Query", "Url", "Title", "Summary", "PublishTime")}
        ),
        "POST /search_api/fetch": lambda ask: _doubao(
            {"Data": {**ask.read("Url", "ContentText", "Url", "Title"), "StatusCode": 200}}
        ),
    },
    "exa": {
        "POST /search": _exa_search,
        "POST /contents": lambda ask: {
            "results": [ask.read("urls.0", "text")],
            "statuses": [{"id": ask.text("urls.0"), "status": "success"}],
        },
    },
    "firecrawl": {
        "POST /v2/search": lambda ask: {
            "success": True,
            "data": {"web": ask.rows("query", snippet="description")},
        },
        "POST /v2/scrape": _firecrawl_scrape,
    },
    "github": {"GET /search/repositories": _github_search, "GET /repos/*": _github_file},
    "jina": {
        "GET /search": lambda ask: {
            "code": 200,
            "data": ask.rows("q", snippet="description", date="date", stamp=_GOOGLE_DATE),
        },
        "POST /": lambda ask: {"code": 200, "data": ask.read("url")},
    },
    "jina-rerank": {"POST /v1/rerank": _rerank},
    "keenable": {
        "POST /v1/search*": lambda ask: {"results": ask.rows("query", date="published_at")},
        "GET /v1/fetch*": lambda ask: ask.read("url"),
    },
    "kimi": {
        "POST /v1/tools/search": _kimi_search,
        "POST /v1/tools/search_pro": _kimi_search,
        "POST /v1/tools/fetch": lambda ask: ask.read("url", "markdown"),
    },
    "rerank": {"POST /": _rerank},
    "searxng": {
        "GET /search": lambda ask: {
            "query": ask.text("q"),
            "results": ask.rows("q", snippet="content", date="publishedDate"),
            "unresponsive_engines": [],
        },
    },
    "serper": {
        "POST /search": lambda ask: {
            "organic": ask.rows("q", "link", date="date", stamp=_GOOGLE_DATE)
        },
    },
    "serply": {
        "GET /v1/search": lambda ask: {"results": ask.rows("q", "link", snippet="description")},
        "POST /v1/request": lambda ask: Response(
            ask.page("url").markdown.encode(), content_type=_MARKDOWN
        ),
    },
    "siliconflow": {"POST /v1/rerank": _rerank, "POST /v1/systemone": _decide},
    "tavily": {
        "POST /search": lambda ask: {
            "query": ask.text("query"),
            "results": ask.rows("query", snippet="content"),
        },
        "POST /extract": lambda ask: {
            "results": [ask.read("urls.0", "raw_content")],
            "failed_results": [],
        },
    },
    "tinyfish": {
        "GET /": lambda ask: {"results": ask.rows("query", date="date", stamp=_GOOGLE_DATE)},
        "POST /": lambda ask: {"results": [ask.read("urls.0", "text")], "errors": []},
    },
    "typesafe": {"POST /v1/systemone": _decide},
    "wikipedia": {"GET /w/api.php": _wikipedia_search},
    "zhihu": {"GET /api/v1/content/global_search": _zhihu_search, ZHIHU_QUOTA: _zhihu_quota},
    "zhipu": {
        "POST /api/paas/v4/web_search": lambda ask: {
            "search_result": ask.rows(
                "search_query", "link", snippet="content", date="publish_date", stamp=_DATE
            )
        },
        "POST /api/anthropic/v1/messages": _zhipu_message,
    },
}
