"""The engine for a PyTorch device. docs/search.md shows why its bounds hold in float32, on any device."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from fasthclust import _core
from fasthclust._engines.base import Answer, Engine, Ints, Ledger, Report, Space

# Sums of so many products of bytes are exact in float32.
_EXACT_FEATURES = 1024
# Covers the rounding of the few float32 operations in a bound.
_MARGIN = 2.0**-19
_ROWS_SENT = 1 << 16
_BYTES_PER_PAIR = 32


@dataclass(frozen=True)
class _Codes:
    """Codes on the device, with lengths in the unit of their space."""

    keys: torch.Tensor  # the cluster and its group
    fields: torch.Tensor  # square, length, inverse, angle, blur and term
    bytes: torch.Tensor

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Any) -> _Codes:
        return _Codes(self.keys[rows], self.fields[rows], self.bytes[rows])


def _joined(parts: list[_Codes]) -> _Codes:
    return _Codes(*(torch.cat([getattr(part, name) for part in parts]) for name in ("keys", "fields", "bytes")))


def _products(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Exact, even where the device multiplies in TF32 or bfloat16, since those hold any byte."""
    parts = (
        a.float() @ b.float().T for a, b in zip(x.split(_EXACT_FEATURES, 1), y.split(_EXACT_FEATURES, 1), strict=True)
    )
    return next(parts) if x.shape[1] <= _EXACT_FEATURES else sum((part.int() for part in parts), x.new_zeros(()).int())


def _lower_bounds(x: _Codes, y: _Codes, products: torch.Tensor, ward: bool) -> torch.Tensor:
    """A little below the core's. A pair that float32 cannot hold has 0, and one within a group has infinity."""
    square, length, inverse, angle, blur, term = zip(x.fields.T[:, :, None], y.fields.T.contiguous(), strict=True)
    cosine = (products * inverse[0]).mul_(inverse[1])
    angles = angle[0] + angle[1]
    sine = torch.addcmul(cosine.new_tensor(1 + _MARGIN), cosine, cosine, value=-1).sqrt_()
    most = cosine.addcmul_(sine.add_(angles, alpha=0.5), angles).clamp_(max=1).add_(blur[0]).add_(blur[1])
    bounds = most.mul_(-2 * length[0]).mul_(length[1]).add_(square[0]).add_(square[1]).clamp_(min=0)
    terms = torch.add(*term, out=angles)
    bounds = bounds.div_(terms).mul_(2) if ward else bounds.sub_(terms)
    return bounds.nan_to_num_(nan=0, posinf=0).masked_fill_(x.keys[:, 1:] == y.keys[:, 1], math.inf)


class TorchEngine(Engine):
    least_products = 1e9

    def __init__(self, device: str | torch.device) -> None:
        try:
            self._device = torch.device(device)
            probe = torch.ones(1, device=self._device)
            probe.item()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise ValueError(f"engine={device!r} is not a device that PyTorch can use here: {error}") from None
        self._device = probe.device  # "cuda" means another device on the thread that scans.
        self._copies: dict[int, tuple[Ledger, _Codes]] = {}

    def close(self) -> None:
        self._copies.clear()

    def _pairs_at_once(self) -> int:
        if self._device.type == "cuda":
            return int(min(1 << 28, torch.cuda.mem_get_info(self._device)[0] // 2 // _BYTES_PER_PAIR + (1 << 20)))
        return 1 << (19 if self._device.type == "cpu" else 24)

    def _sent(self, table: _core.CodeTable, places: Ints) -> _Codes:
        _, ward, unit = table.space
        codes, values = table.rows(places)
        with np.errstate(over="ignore", invalid="ignore"):
            length, square = codes["length"] * unit, codes["square"] * unit * unit * (1 - _MARGIN) - 2.0**-60
            term = codes["term"] * (1 if ward else unit * unit)
            square[(length > 2.0**40) | (abs(term) > 2.0**60) | (codes["blur"] > 2.0**-6)] = np.nan
            fields = [square, length, codes["inverse"], codes["angle"] + _MARGIN, codes["blur"] + _MARGIN, term]
            arrays = np.stack([codes["id"], codes["group"]], 1), np.stack(fields, 1).astype(np.float32), values
        return _Codes(*(torch.from_numpy(array).to(self._device) for array in arrays))

    def _updated(self, key: int, table: _core.CodeTable, report: Report) -> _Codes:
        ledger, held = self._copies.get(key) or (Ledger(), self._sent(table, np.arange(0)))
        keys = table.keys()
        changes = ledger.changes(keys)
        ids = held.keys[:, 0].cpu().numpy()
        parts = [held[torch.from_numpy(np.flatnonzero(~np.isin(ids, changes.dropped))).to(self._device)]]
        for begin in range(0, len(changes.added), _ROWS_SENT):
            report(0)
            parts.append(self._sent(table, changes.added[begin : begin + _ROWS_SENT]))
        held = _joined(parts)
        if len(changes.regrouped):
            groups = np.empty(keys[:, 0].max() + 2, np.int32)
            groups[keys[:, 0]] = keys[:, 2]
            held.keys[:, 1] = torch.from_numpy(groups[held.keys[:, 0].cpu().numpy()]).to(self._device)
        self._copies[key] = ledger, held
        return held

    def scan(
        self, key: int, table: _core.CodeTable, queries: _core.CodeTable | None, width: int, report: Report
    ) -> Answer:
        held = self._updated(key, table, report)
        asked = table if queries is None else queries
        proposals, floors = np.full((len(asked), width, 2), -1, np.int32), np.full(len(asked), np.inf)
        pairs = self._pairs_at_once()
        rows = min(len(asked), math.isqrt(pairs // 8))
        columns = max(1, pairs // max(rows, table.space[0] // 8))
        for begin in range(0, len(asked), rows):
            block = self._sent(asked, np.arange(begin, min(begin + rows, len(asked))))
            found, floor = _nearest(block, held, table.space, width, columns, lambda: report(begin / len(asked)))  # noqa: B023
            proposals[begin : begin + rows, : found.shape[1]] = found
            if found.shape[1] == width:
                floors[begin : begin + rows] = floor
        return proposals, floors


def _nearest(queries: _Codes, table: _Codes, space: Space, width: int, columns: int, checkpoint: Any) -> Answer:
    _, ward, unit = space
    bounds = queries.fields[:, :0]
    ids = products = queries.keys[:, :0]
    for begin in range(0, len(table), columns):
        checkpoint()
        block = table[begin : begin + columns]
        all_products = _products(queries.bytes, block.bytes)
        least, chosen = _lower_bounds(queries, block, all_products, ward).topk(min(width, len(block)), largest=False)
        bounds = torch.cat([bounds, least], 1)
        bounds, kept = bounds.topk(min(width, bounds.shape[1]), largest=False)
        ids = torch.cat([ids, block.keys[:, 0][chosen]], 1).gather(1, kept)
        products = torch.cat([products, all_products.gather(1, chosen).int()], 1).gather(1, kept)
    proposals = torch.stack([ids.masked_fill(bounds == math.inf, -1), products], 2)
    floors = bounds[:, -1].cpu().numpy().astype(np.float64) * (1 - _MARGIN) - 2.0**-100
    return proposals.cpu().numpy(), floors / unit / unit
