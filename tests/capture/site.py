"""A web site on loopback, for capture to read."""

import io
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


def picture(colour):
    data = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(data, "PNG")
    return data.getvalue()


class Site:
    def __init__(self, port):
        self.port = port
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def serve(self, path, body, kind="text/html; charset=utf-8", status=200, **headers):
        """`body` is text, bytes, or chunks that are sent with no length."""
        body = body.encode() if isinstance(body, str) else body
        length = {"content_length": len(body)} if isinstance(body, bytes) else {}
        chunks = [body] if length else body
        self.routes[path] = status, {"content_type": kind} | length | headers, chunks
        return self.url(path)

    def redirect(self, path, location):
        return self.serve(path, b"", status=302, location=location)


@contextmanager
def running_site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            status, headers, chunks = site.routes.get(self.path.partition("?")[0], (404, {}, []))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            with suppress(ConnectionError):
                self.end_headers()
                for chunk in chunks:
                    self.wfile.write(chunk)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        site = Site(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            server.shutdown()
