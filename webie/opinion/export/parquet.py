"""Posts as Parquet, with typed columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from webie.errors import needs_extra
from webie.sheets import Target, open_target
from webie.store.bulk import batches
from webie.store.export import POST_COLUMNS, TIME_COLUMNS, post_record

with needs_extra("parquet", "Parquet export"):
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

_GROUP_CHARACTERS = 8_000_000  # held in memory at a time
_POST_CHARACTERS = 500  # allowed for the short columns
_TYPES = {
    **dict.fromkeys(TIME_COLUMNS, pa.timestamp("ms", "UTC")),
    **dict.fromkeys(("floor", "reply_count", "view_count", "like_count"), pa.int64()),
    **dict.fromkeys(("images", "links"), pa.list_(pa.string())),
    "relative": pa.bool_(),
    "extra": pa.map_(pa.string(), pa.string()),
}
# A Parquet column has one zone, so the site's goes beside it.
_ADDED = {"utc_offset": pa.int16(), "sentiment_score": pa.float64(), "id": pa.int64()}
_ANALYSIS = {"event": pa.int64(), "story": pa.int64(), "spam": pa.bool_(), "risk": pa.float64()}


def write_parquet(target: Target, rows: Iterable[Mapping[Any, Any]], analysis: Sequence[str]) -> int:
    """Write whole rows of `posts` with these columns of analysis, and give their number."""
    added = _ADDED | {name: _ANALYSIS[name] for name in analysis}
    schema = pa.schema({name: _TYPES.get(name, pa.string()) for name in POST_COLUMNS} | added)
    count = 0
    with open_target(target) as stream, ParquetWriter(stream, schema, compression="zstd") as writer:
        for group in batches(rows, _GROUP_CHARACTERS, lambda row: len(row["text"]) + _POST_CHARACTERS):
            records = [post_record(row) | {name: row[name] for name in (*TIME_COLUMNS, *added)} for row in group]
            writer.write_table(pa.Table.from_pylist(records, schema))
            count += len(group)
    return count
