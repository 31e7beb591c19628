from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Sheet(_message.Message):
    __slots__ = ("model", "instrument", "condition", "run")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INSTRUMENT_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    model: str
    instrument: str
    condition: str
    run: int
    def __init__(self, model: _Optional[str] = ..., instrument: _Optional[str] = ..., condition: _Optional[str] = ..., run: _Optional[int] = ...) -> None: ...

class AskSheet(_message.Message):
    __slots__ = ("work_id", "audit_id", "sheet", "first", "count")
    WORK_ID_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    work_id: str
    audit_id: str
    sheet: Sheet
    first: int
    count: int
    def __init__(self, work_id: _Optional[str] = ..., audit_id: _Optional[str] = ..., sheet: _Optional[_Union[Sheet, _Mapping]] = ..., first: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class LabelArticles(_message.Message):
    __slots__ = ("work_id", "audit_id", "model", "condition", "first", "count")
    WORK_ID_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    work_id: str
    audit_id: str
    model: str
    condition: str
    first: int
    count: int
    def __init__(self, work_id: _Optional[str] = ..., audit_id: _Optional[str] = ..., model: _Optional[str] = ..., condition: _Optional[str] = ..., first: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class ScoreSheet(_message.Message):
    __slots__ = ("work_id", "audit_id", "sheet")
    WORK_ID_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    work_id: str
    audit_id: str
    sheet: Sheet
    def __init__(self, work_id: _Optional[str] = ..., audit_id: _Optional[str] = ..., sheet: _Optional[_Union[Sheet, _Mapping]] = ...) -> None: ...

class BuildResults(_message.Message):
    __slots__ = ("work_id", "audit_id")
    WORK_ID_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    work_id: str
    audit_id: str
    def __init__(self, work_id: _Optional[str] = ..., audit_id: _Optional[str] = ...) -> None: ...

class DeadLetter(_message.Message):
    __slots__ = ("stage", "audit_id", "reason", "payload")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    stage: str
    audit_id: str
    reason: str
    payload: bytes
    def __init__(self, stage: _Optional[str] = ..., audit_id: _Optional[str] = ..., reason: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...
