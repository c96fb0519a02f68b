"""The parts of an outside agent on the standard library alone, which starts in no time.

A test's agent is a few lines of code after `from bare_agent import *`.
"""

import json
import os
import sys
import urllib.error
import urllib.request

MODEL = os.environ["SIXTRIES_MODEL"]
KEY = os.environ["OPENAI_API_KEY"]
TASK = sys.stdin.read()


def send(url, body, headers=None):
    """Return the open answer, whatever its status."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        return urllib.request.urlopen(urllib.request.Request(url, data, usual | (headers or {})))
    except urllib.error.HTTPError as refusal:
        return refusal


def rpc(method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.load(send(os.environ["SIXTRIES_MCP_URL"], message))["result"]


def tool(name, **arguments):
    return rpc("tools/call", name=name, arguments=arguments)["content"][0]["text"]


def guess(word):
    return tool("guess_word", word=word)


def post(body, path="chat/completions", key=KEY):
    return send(f"{os.environ['OPENAI_BASE_URL']}/{path}", body, {"Authorization": f"Bearer {key}"})


def chat(text="Go on.", **fields):
    return {"model": MODEL, "messages": [{"role": "user", "content": text}], **fields}


def ask(text="Go on.", **fields):
    answer = json.load(post(chat(text, **fields)))
    if "error" in answer:
        sys.exit(f"refused: {answer['error']['message']}")
    return answer["choices"][0]["message"]["content"]


def play():
    """Guess the last word of each reply, until the game is over."""
    told = TASK
    while "game is over" not in told:
        told = guess(ask(told).split()[-1])
