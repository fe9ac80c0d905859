"""Invented pages."""

import httpx

SHELL = '<title>App</title><div id="root"></div><script src="/main.js"></script>'
CHALLENGE = (
    "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>"
    "<p>Enable JavaScript and cookies to continue</p>"
)
LOGIN = (
    "<title>Sign in</title><h1>Sign in to continue</h1><form><input name=user>"
    "<input type=password name=pass><button>Sign in</button></form>"
)
_THINGS = ("harbour", "orchard", "viaduct", "foundry", "meadow", "library", "quarry", "ferry")


def paragraphs(count=8, subject="survey"):
    return [
        f"Part {number} of the {subject} describes the {_THINGS[number % 8]}, which the wardens "
        f"walked on day {number * 7 + 1}. They measured the {_THINGS[number * 3 % 8]} twice, "
        "wrote down what they saw, and sent their notes to the county office that evening."
        for number in range(count)
    ]


def article(texts=None, title="The survey"):
    body = "".join(f"<p>{text}</p>" for text in texts or paragraphs())
    return f"<title>{title}</title><main><article><h1>{title}</h1>{body}</article></main>"


def as_markdown(texts=None, title="The survey"):
    return "\n\n".join([f"# {title}", *(texts or paragraphs())])


def page(body=None, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.Response(status, html=article() if body is None else body, headers=named)
