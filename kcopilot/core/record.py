"""The base of every value that is stored as JSON or crosses a process boundary."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable. A field added later needs a default, so that stored rows keep opening."""

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="constants")
