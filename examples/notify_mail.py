#!/usr/bin/env python3
"""A `notify` program for tablegc. It mails the notice on standard input to the tables' owner."""

import argparse
import email.headerregistry
import email.message
import email.utils
import json
import smtplib

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--server", default="localhost", metavar="HOST[:PORT]", help="an SMTP relay")
parser.add_argument("--from", dest="sender", required=True, metavar="ADDRESS")
parser.add_argument("--to", action="append", default=[], metavar="ROLE=ADDRESS",
                    help="where a role's notices go; may be repeated")
parser.add_argument("--domain", help="the notices of any other role go to ROLE@DOMAIN")
options = parser.parse_args()

notice = json.loads(open(0, "rb").read())
addresses = dict(entry.rsplit("=", 1) for entry in options.to)
owner = notice["owner"]
if owner not in addresses and not options.domain:
    # tablegc keeps the tables of an owner who could not be told.
    raise SystemExit(f"there is no address for role {owner}. Add --to or --domain")

message = email.message.EmailMessage()
message["From"] = options.sender
message["To"] = addresses.get(owner) or email.headerregistry.Address(
    username=owner, domain=options.domain)
message["Date"] = email.utils.formatdate()
message["Subject"] = notice["subject"]
message.set_content(notice["text"])
try:
    with smtplib.SMTP(options.server) as server:
        server.send_message(message)
except OSError as error:
    raise SystemExit(f"{options.server} did not take the mail: {error}")
