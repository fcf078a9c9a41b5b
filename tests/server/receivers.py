"""An SMTP server and a webhook on loopback. Each appends what it gets to a file.

Usage: receivers.py SMTP_PORT HTTP_PORT FILE
"""

import email
import email.policy
import http.server
import sys

import aiosmtpd.controller

smtp_port, http_port, path = sys.argv[1:]


def store(text):
    with open(path, "a", encoding="utf-8") as file:
        print(text, file=file)


class Mail:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        store(f"mail to {envelope.rcpt_tos}: {message['Subject']}\n{message.get_content()}")
        return "250 OK"


class Webhook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/hook":
            store(f"posted {body}")
        self.send_response(200 if self.path == "/hook" else 404)
        self.end_headers()


aiosmtpd.controller.Controller(Mail(), hostname="127.0.0.1", port=int(smtp_port)).start()
webhook = http.server.HTTPServer(("127.0.0.1", int(http_port)), Webhook)
store("ready")
webhook.serve_forever()
