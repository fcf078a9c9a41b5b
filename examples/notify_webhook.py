#!/usr/bin/env python3
"""A `notify` program for tablegc. It posts the notice on standard input to a chat's webhook.

The request is {"text": "..."}, which Slack, Mattermost and Google Chat accept.
"""

import argparse
import html
import json
import pathlib
import urllib.request

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("url_file", type=pathlib.Path,
                    help="a file with the webhook's URL, which is a secret")
options = parser.parse_args()

notice = json.loads(open(0, "rb").read())
# As a block of code, a table's name can neither format the message nor mention anyone.
text = html.escape(notice["text"], quote=False).replace("```", "` ` `")
request = urllib.request.Request(options.url_file.read_text("utf-8-sig").strip(),
                                 json.dumps({"text": f"```\n{text}```"}).encode(),
                                 {"Content-Type": "application/json"})
try:
    urllib.request.urlopen(request).close()
except OSError as error:
    raise SystemExit(f"the webhook did not take the message: {error}")
