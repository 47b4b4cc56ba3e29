"""Prints the verdicts of Datumesh's verifier on a JSON list of requests."""

import json
import sys

import datumesh


def verdict(request):
    options = {}
    if "content" in request:
        options["blob"] = request["content"].encode()
    if "descriptor" in request:
        options["recompute"] = {"descriptor": request["descriptor"], "inputs": request["inputs"]}
    answer = datumesh.verify(request["receipt"], [json.loads(keys) for keys in request["keys"]], **options)
    return {"ok": answer.ok, "code": answer.code}


with open(sys.argv[1], encoding="utf-8") as file:
    print(json.dumps([verdict(request) for request in json.load(file)]))
