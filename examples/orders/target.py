"""A stand-in for a hotglue target. It refuses orders in other currencies than its arguments, and prints what it does.

Like a real one, it lists the records that it has taken in snapshots/{stream}_{flow}.snapshot.csv.
"""

import json
import sys
from pathlib import Path

currencies = sys.argv[1:]

for message in map(json.loads, sys.stdin):
    if message["type"] != "RECORD":
        continue
    stream, record = message["stream"], message["record"]
    if stream == "Orders" and record["currency"] not in currencies:
        print("refused", stream, json.dumps(record))
        continue
    path = Path(f"snapshots/{stream}_shop.snapshot.csv")
    taken = path.read_text() if path.exists() else "InputId,RemoteId\n"
    remote_id = 900 + len(taken.splitlines())
    path.write_text(f"{taken}{record['externalId']},{remote_id}\n")
    print("created", stream, json.dumps(record), "as", remote_id)
