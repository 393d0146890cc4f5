"""What one chart shows."""

from dataclasses import dataclass, field

from myostage.support.arrays import Floats


@dataclass
class Quantity:
    title: str
    unit: str
    curves: dict[str, Floats]  # by side, a value for each frame; "" is the body's midline
    least_span: float  # of the axis, so that noise is not blown up to look like a finding
    remark: str = ""  # the names that it has in the tables, or how it was found
    ends: tuple[str, str] = ("", "")  # what up and down mean
    second: tuple[float, str] | None = None  # another axis: its factor, and its unit
    kinetic: bool = True  # whether it is wrong where the forces are
    grounded: bool = True  # whether it rests on its side's ground force
    cyclic: bool = True  # whether it is shown over the gait cycle too
    emg: dict[str, Floats] = field(default_factory=dict)  # by side, in any unit
