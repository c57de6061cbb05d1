"""A loopback server that speaks the Messages protocol from a script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS = 2000
OUTPUT_TOKENS = 500


@dataclass
class Stream:
    text: str
    stop_reason: str = "end_turn"
    ending: str = "normal"
    """Or `eof` (a clean early end), `reset`, `overloaded` (an error event) or `stall`."""
    thinking: str = ""
    stop_details: dict | None = None
    usage: dict = field(default_factory=dict)


@dataclass
class Failure:
    status: int
    type: str
    message: str
    headers: dict = field(default_factory=dict)


@dataclass
class Page:
    """What a server that is not a model's might answer."""

    body: str
    content_type: str = "text/html"


def prompt_of(request):
    return "".join(block["text"] for block in request["messages"][0]["content"])


class MessagesServer(ThreadingHTTPServer):
    """`script` holds the answers in order: text, one of the classes above, or a function giving one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.pages = {}
        """What a GET is answered with, by path."""
        self.looked_up = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.close_connection = True
        self.server.looked_up.append(self.path)
        self._answer(self.server.pages.get(self.path, Failure(404, "not_found_error", "No such page")))

    def do_POST(self):
        self.close_connection = True
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        script = self.server.script
        answer = script.pop(0) if script else Failure(400, "invalid_request_error", "The script has run out")
        self._answer(answer() if callable(answer) else answer)

    def _answer(self, answer):
        if isinstance(answer, dict):
            self._whole(200, json.dumps(answer), {"Content-Type": "application/json"})
        elif isinstance(answer, Failure):
            error = {"type": "error", "error": {"type": answer.type, "message": answer.message}}
            self._whole(
                answer.status, json.dumps(error), answer.headers | {"Content-Type": "application/json"}
            )
        elif isinstance(answer, Page):
            self._whole(200, answer.body, {"Content-Type": answer.content_type})
        else:
            self._stream(Stream(answer) if isinstance(answer, str) else answer)

    def _whole(self, status, body, headers):
        self._head(status, headers | {"Content-Length": len(body.encode())})
        self.wfile.write(body.encode())

    def _head(self, status, headers):
        self.send_response(status)
        self.send_header("Connection", "close")
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _stream(self, answer):
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1} | answer.usage
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage}
        self._event("message_start", message=message | {"model": "scripted", "stop_reason": None})
        blocks = [("thinking", answer.thinking)] * bool(answer.thinking) + [("text", answer.text)]
        for index, (kind, text) in enumerate(blocks):
            self._event("content_block_start", index=index, content_block={"type": kind, kind: ""})
            for start in range(0, len(text), 80):
                delta = {"type": f"{kind}_delta", kind: text[start : start + 80]}
                self._event("content_block_delta", index=index, delta=delta)
            self._event("content_block_stop", index=index)
        if answer.ending == "normal":
            delta = {"stop_reason": answer.stop_reason, "stop_details": answer.stop_details}
            self._event("message_delta", delta=delta, usage={"output_tokens": OUTPUT_TOKENS})
            self._event("message_stop")
        elif answer.ending == "overloaded":
            self._event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif answer.ending == "stall":
            self.server.closing.wait()
        if answer.ending not in ("reset", "stall"):
            self.wfile.write(b"0\r\n\r\n")

    def _event(self, name, **fields):
        data = f"event: {name}\ndata: {json.dumps({'type': name} | fields)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
