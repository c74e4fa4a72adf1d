"""A tap on the Meltano SDK that sends the records in its configuration."""

from datetime import datetime
from decimal import Decimal

from singer_sdk import Stream, Tap
from singer_sdk import typing as th


class Orders(Stream):
    name = "orders"
    primary_keys = ("id",)
    replication_key = "updated_at"
    schema = th.PropertiesList(
        th.Property("id", th.IntegerType, required=True),
        th.Property("note", th.StringType),
        th.Property("total", th.NumberType),
        th.Property("paid", th.BooleanType),
        th.Property("updated_at", th.DateTimeType),
        th.Property("address", th.ObjectType(th.Property("zip", th.StringType))),
        th.Property("tags", th.ArrayType(th.StringType)),
    ).to_dict()

    def get_records(self, context):
        for order in self.config["orders"]:
            yield order | {"total": Decimal(order["total"]), "updated_at": datetime.fromisoformat(order["updated_at"])}


class Refunds(Stream):
    name = "refunds"
    schema = th.PropertiesList(th.Property("id", th.IntegerType)).to_dict()

    def get_records(self, context):
        return []


class TapShop(Tap):
    name = "tap-shop"

    def discover_streams(self):
        return [Orders(self), Refunds(self)]


if __name__ == "__main__":
    TapShop.cli()
