"""A scripted model that speaks the four APIs that the hosts use.

A turn is a string (plain text) or a list of (tool, arguments).
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def messages_events(turn, n):
    """The turn as a Messages API stream."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": "mock"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    if isinstance(turn, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": turn})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{n}_{i}", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for i, (name, arguments) in enumerate(turn)
        ]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(turn, str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def chat_events(turn, n):
    """The turn as a Chat Completions stream."""
    if isinstance(turn, str):
        delta, reason = {"content": turn}, "stop"
    else:
        calls = [
            {
                "index": i,
                "id": f"call_{n}_{i}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for i, (name, arguments) in enumerate(turn)
        ]
        delta, reason = {"tool_calls": calls}, "tool_calls"
    chunk = {"id": f"chat_{n}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def responses_events(turn, n):
    """The turn as a Responses API stream. String arguments make a free-form call."""
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn}]
        items = [{"type": "message", "id": f"msg_{n}", "role": "assistant", "content": content}]
    else:
        items = [
            {"call_id": f"call_{n}_{i}", "name": name}
            | (
                {"type": "custom_tool_call", "input": arguments}
                if isinstance(arguments, str)
                else {"type": "function_call", "arguments": json.dumps(arguments)}
            )
            for i, (name, arguments) in enumerate(turn)
        ]
    for item in items:
        # Codex wants the server in a field of its own.
        if item.get("name", "").startswith("mcp__"):
            item["namespace"], _, item["name"] = item["name"].rpartition("__")
    yield {"type": "response.created", "response": {"id": f"resp_{n}"}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{n}"}}


def gemini_events(turn, n):
    """The turn as a generateContent stream."""
    if isinstance(turn, str):
        parts = [{"text": turn}]
    else:
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in turn]
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage}


STREAMS = {
    "/v1beta/models/gemini-2.5-flash:streamGenerateContent": gemini_events,
    "/v1/messages": messages_events,
    "/v1/chat/completions": chat_events,
    "/v1/responses": responses_events,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        stream = STREAMS.get(self.path.partition("?")[0])
        if stream is None:
            self.send_error(404)
            return
        turn, n = self.server.answer(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(turn, n):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if stream is chat_events:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    """Plays `script` one turn a request, then says "Done." and keeps every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.uses_tools = True
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        if self.uses_tools and not request.get("tools"):
            return "Pricing", 0  # a side request, such as one for a session title
        with self.lock:
            self.requests.append(request)
            return (self.script.pop(0) if self.script else "Done."), len(self.requests)
