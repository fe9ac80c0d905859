"""An agent's tool loop in plain code, with any OpenAI-compatible model.

LLM_URL=http://127.0.0.1:11434/v1 LLM_MODEL=qwen3 python examples/agent_loop.py "question" [CONFIG]
"""

import json
import os
import sys

import httpx

import plait.sync

MAX_TURNS = 8


def tool(name: str, description: str, argument: str) -> dict[str, object]:
    properties = {argument: {"type": "string"}}
    parameters = {"type": "object", "properties": properties, "required": [argument]}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


TOOLS = [tool("search", "Search the web.", "query"), tool("fetch", "Read a page.", "url")]


def run_tool(client: plait.sync.Client, name: str, arguments: str) -> str:
    """A failure goes back to the model as text, so that it can try something else."""
    try:
        if name == "search":
            hits = client.search(json.loads(arguments)["query"], max_results=5).hits
            return "\n\n".join(f"{hit.title}\n{hit.url}\n{hit.snippet}" for hit in hits)
        page = client.fetch(json.loads(arguments)["url"], max_chars=8_000)
    except (plait.PlaitError, KeyError, TypeError, ValueError) as error:
        return f"Error: {error}"
    return page.markdown if page.ok else f"Error: HTTP {page.status}, {page.verdict}"


def main(question: str, config: str | None = None) -> None:
    messages = [{"role": "user", "content": question}]
    key = {"Authorization": f"Bearer {os.environ.get('LLM_KEY', 'none')}"}
    with (
        plait.sync.open_client(config) as client,
        httpx.Client(base_url=os.environ["LLM_URL"], headers=key, timeout=300) as model,
    ):
        for _ in range(MAX_TURNS):
            body = {"model": os.environ["LLM_MODEL"], "messages": messages, "tools": TOOLS}
            reply = model.post("/chat/completions", json=body).raise_for_status()
            messages.append(message := reply.json()["choices"][0]["message"])
            if not message.get("tool_calls"):
                print(message["content"])
                return
            for call in message["tool_calls"]:
                output = run_tool(client, call["function"]["name"], call["function"]["arguments"])
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})
    sys.exit(f"No answer in {MAX_TURNS} turns.")


main(*sys.argv[1:])
