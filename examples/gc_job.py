#!/usr/bin/python3
"""Collects what is due in one database, and exits as `tablegc run` does."""

import argparse
import sys
import time
import uuid
from pathlib import Path

import grpc
from tablegc.v1 import collector_service_pb2 as api
from tablegc.v1 import collector_service_pb2_grpc, run_pb2

WORTH_A_RETRY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.ABORTED)


def connect(address: str, ca: str) -> grpc.Channel:
    if not ca:
        return grpc.insecure_channel(address)
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(Path(ca).read_bytes()))


def collect(address: str, token_file: str, database: str, ca: str, seconds: float) -> int:
    token = Path(token_file).read_text().split()[0] if token_file else ""
    headers = [("authorization", f"Bearer {token}")] if token else []
    deadline = time.monotonic() + seconds
    # Every attempt has the same id, so that only the first to arrive starts a run.
    start = api.StartRunRequest(database=database, request_id=str(uuid.uuid4()))
    while True:
        options = {"metadata": headers, "timeout": deadline - time.monotonic()}
        try:
            with connect(address, ca) as channel:
                collector = collector_service_pb2_grpc.CollectorServiceStub(channel)
                run = collector.StartRun(start, **options).run
                watch = api.WatchRunRequest(database=database, run_id=run.id)
                for news in collector.WatchRun(watch, **options):
                    run = news.run
            break
        except grpc.RpcError as error:
            if error.code() not in WORTH_A_RETRY or time.monotonic() + 1 >= deadline:
                raise
            time.sleep(1)

    print(f"run {run.id} dropped {run.dropped_count} of {run.planned_count} tables. {run.message}")
    if run.state not in (run_pb2.RUN_STATE_SUCCEEDED, run_pb2.RUN_STATE_STOPPED):
        return 1
    return 3 if run.remaining_count or run.other_remaining else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", metavar="HOST:PORT")
    parser.add_argument("token_file", nargs="?", default="")
    parser.add_argument("database", nargs="?", default="", help="if the service has several")
    parser.add_argument("ca", nargs="?", default="", help="for TLS: who vouches for the service")
    parser.add_argument("--seconds", type=float, default=3600, help="give up after this long")
    try:
        sys.exit(collect(**vars(parser.parse_args())))
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
