"""A simple figure, and motions for it whose ground forces are known without our kernels."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np
from scipy.linalg import solve_banded
from scipy.spatial.transform import Rotation

import myostage
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord, Trial

G = 9.81
BONE, ANKLE, HIP_WIDTH = 0.45, 0.07, 0.08  # m, at size 1
TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def figure_xml(size=1.0, limbs=1.0, planar=False):
    """MJCF, Z up. `limbs` scales the legs' masses; near 0 it is a point mass on sticks."""

    def at(*xyz):
        return " ".join(str(size * x) for x in xyz)

    def part(name, mass, centre, places):
        mass *= size**3
        inertia = " ".join([str(0.01 * mass * size**2)] * 3)
        sites = "".join(f'<site name="{name}{k}" pos="{at(*p)}"/>' for k, p in enumerate(places))
        return f'<inertial pos="{at(*centre)}" mass="{mass}" diaginertia="{inertia}"/>{sites}'

    def hinge(name, axis):
        flat = planar and axis == "1 0 0"
        return "" if flat else f'<joint name="{name}" axis="{axis}" armature="0"/>'

    bone = [(0.06, 0, -0.1), (-0.05, 0.05, -0.25), (0, -0.06, -0.4)]
    shoe = [(-0.06, 0, 0), (0.15, 0.04, 0), (0.1, -0.05, 0)]
    legs = "".join(
        f"""<body name="thigh_{s}" pos="{at(0, y, 0)}">
        {hinge(f"hip_roll_{s}", "1 0 0")}{hinge(f"hip_{s}", "0 -1 0")}
        {part(f"thigh_{s}", 7 * limbs, (0, 0, -0.2), bone)}
        <body name="shank_{s}" pos="{at(0, 0, -BONE)}">{hinge(f"knee_{s}", "0 1 0")}
        {part(f"shank_{s}", 3 * limbs, (0, 0, -0.2), bone)}
        <body name="foot_{s}" pos="{at(0, 0, -BONE)}">
        {hinge(f"ankle_{s}", "0 -1 0")}{hinge(f"ankle_roll_{s}", "1 0 0")}
        {part(f"foot_{s}", limbs, (0.05, 0, -0.04), shoe)}
        <geom type="box" pos="{at(0.07, 0, 0.01 - ANKLE)}" size="{at(0.12, 0.04, 0.01)}"/>
        </body></body></body>"""
        for s, y in (("r", -HIP_WIDTH), ("l", HIP_WIDTH))
    )
    root = [("x", "slide", "1 0 0"), ("up", "slide", "0 0 1"), ("pitch", "hinge", "0 1 0")]
    if not planar:
        root[2:2] = [("side", "slide", "0 -1 0"), ("yaw", "hinge", "0 0 1")]
        root.append(("roll", "hinge", "1 0 0"))
    joints = "".join(f'<joint name="{n}" type="{kind}" axis="{a}"/>' for n, kind, a in root)
    places = [(0.1, 0.1, 0), (0.1, -0.1, 0), (-0.1, 0, 0.05), (0, 0, 0.5)]
    trunk = part("trunk", 70 - 22 * limbs, (0, 0, 0.25 * limbs), places)
    return f"""<mujoco><option timestep="0.0005" integrator="implicitfast" cone="elliptic"/>
    <worldbody><geom type="plane" size="5 5 1"/>
    <body name="trunk">{joints}{trunk}{legs}</body></worldbody></mujoco>"""


def figure(folder, **options):
    path = folder / "figure.xml"
    path.write_text(figure_xml(**options))
    return myostage.load_model(path)


def simulated(bend, lean=lambda t: 0.0, seconds=3.0):
    """MuJoCo plays the figure on stiff servos: a marker trial, with the contact forces as loads.

    `bend(t)` is half the knee's angle, and `lean(t)` the legs' sideways slant.
    """
    model = mujoco.MjModel.from_xml_string(figure_xml())
    data = mujoco.MjData(model)
    model.dof_damping[6:], model.dof_armature[6:] = 60, 1e-3

    def targets(t):
        a, b = bend(max(t, 0)), lean(max(t, 0))
        return np.tile([b, 1.3 * a, 2 * a, a, -b], 2)

    data.qpos[6:], a = targets(0), bend(0)
    data.qpos[1], data.qpos[4] = ANKLE + 2 * BONE * np.cos(a), 0.3 * a
    data.qpos[1] += 0.001
    markers, loads, force = [], [], np.zeros(6)
    for step in range(-4000, round(2000 * seconds) + 1):
        data.qfrc_applied[6:] = 6000 * (targets(step / 2000) - data.qpos[6:])
        mujoco.mj_step(model, data)
        if step < 0:
            continue
        wrenches = np.zeros((2, 2, 3))
        for k, contact in enumerate(data.contact):
            mujoco.mj_contactForce(model, data, k, force)
            push = force[:3] @ contact.frame.reshape(3, 3)
            wrenches[contact.geom2 - 1] += push, np.cross(contact.pos, push)
        loads.append(wrenches @ TO_Y_UP.T)
        if step % 20 == 0:
            markers.append(data.site_xpos @ TO_Y_UP.T)
    names = [model.site(k).name for k in range(model.nsite)]
    series = Series(np.arange(len(markers)) / 100, names, np.array(markers))
    time, loads = np.arange(len(loads)) / 2000, np.array(loads)
    records = [_record(f"foot_{s}", time, *loads[:, f].swapaxes(0, 1)) for f, s in enumerate("rl")]
    return Trial(name="simulated", rate=100.0, markers=series, loads=records)


def _record(body, time, force, moment):
    point = np.cross([0, 1, 0], moment) / np.maximum(force[:, 1:2], 1e-6)
    return LoadRecord(body, time, body, force, point, moment - np.cross(point, force))


@dataclass
class Gait:
    """A point mass on light legs that push through it, by Newton's second law.

    Each foot's vertical force is prescribed; a `duty` under a half makes it a run. Speeds, times
    and lengths are for size 1, and are scaled by dynamic similarity.
    """

    speed: float = 1.2
    period: float = 1.1
    duty: float = 0.62
    belts: tuple = (0.0, 0.0)  # right and left
    size: float = 1.0
    width: float = 0.07
    seconds: float = 4.0
    rate: float = 100.0

    def __post_init__(self):
        self.time = time = np.arange(-1000, round(1000 * self.seconds) + 1001) / 1000
        cycles, phase = np.divmod(time[:, None] / self.period + [0.1, 0.6], 1)
        stance = np.clip(phase / self.duty, 0, 1)
        swing = np.clip((phase - self.duty) / (1 - self.duty), 0, 1)
        if self.duty > 0.5:
            edge = np.minimum(phase, self.duty - phase) / (self.duty - 0.5)
            up = np.sin(np.pi / 2 * np.clip(edge, 0, 1)) ** 2
        else:
            up = np.pi / (4 * self.duty) * np.sin(np.pi * stance)
        spectrum = np.fft.rfft(G * up.sum(axis=1)[: round(1000 * self.period)])
        spectrum[1:] /= -((2 * np.pi * np.arange(1, len(spectrum)) / self.period) ** 2)
        spectrum[0] = 0
        height = 0.78 + np.resize(np.fft.irfft(spectrum), len(time))
        belts = np.array(self.belts)
        travel = self.speed - belts.mean()
        stride = (travel + belts) * self.period
        eased = swing**2 * (3 - 2 * swing)
        x = stride * (cycles + eased - [0.1, 0.6] + self.duty / 2) - belts * time[:, None] - 0.05
        y = ANKLE + (0.06 if self.duty > 0.5 else 0.25) * np.sin(np.pi * swing) ** 1.5
        self.ankles = np.stack([x, y, 0 * x + [self.width, -self.width]], axis=2)
        self.points = self.ankles * [1, 0, 1] + (0.19 * stance - 0.03)[:, :, None] * [1, 0, 0]
        # x'' = sum of k (x - p) over the feet
        k = G * up / height[:, None] * 1e-6
        bands = np.array([np.ones(len(time)), -2 - k.sum(axis=1), np.ones(len(time))])
        known = -(k[:, :, None] * self.points).sum(axis=1)
        known[[0, -1], 0] -= travel * time[[0, -1]]
        self.centre = solve_banded((1, 1), bands, known)
        self.centre[:, 1] = height
        aim = (self.centre[:, None] - self.points) / height[:, None, None]
        self.forces = 70 * G * up[:, :, None] * aim

    def trial(self, planar=False):
        """Angles, with the true forces as loads on the feet."""
        size, rows = self.size, slice(1000, -1000, round(1000 / self.rate))
        q = dict(zip(("x", "up", "side"), size * self.centre[rows].T, strict=True))
        q |= dict.fromkeys(("yaw", "pitch", "roll"), 0 * q["x"])
        for f, s in enumerate("rl"):
            x, y, z = (self.ankles[rows, f] - self.centre[rows]).T
            z = 0 * z if planar else z - HIP_WIDTH * (1 - 2 * f)
            bend = np.arccos(np.sqrt(x * x + y * y + z * z) / (2 * BONE))
            hip, roll = np.arctan2(x, np.hypot(y, z)) + bend, np.arctan2(-z, -y)
            q |= {f"hip_{s}": hip, f"knee_{s}": 2 * bend, f"ankle_{s}": 2 * bend - hip}
            q |= {f"hip_roll_{s}": roll, f"ankle_roll_{s}": -roll}
        time, forces = self.time * size**0.5, size**3 * self.forces
        loads = [
            LoadRecord(s, time, f"foot_{s}", force, size * self.points[:, f], 0 * force)
            for f, (s, force) in enumerate(zip("rl", forces.swapaxes(0, 1), strict=True))
        ]
        angles = Series(time[rows], list(q), np.column_stack(list(q.values())))
        rate = self.rate / size**0.5
        return Trial(name="gait", rate=rate, angles=angles, angle_unit="radians", loads=loads)


def as_markers(model, trial, noise=0.0):
    poses = [dict(zip(trial.angles.names, row, strict=True)) for row in trial.angles.values]
    values = np.array([model.marker_positions(pose) for pose in poses])
    values += np.random.default_rng(0).normal(0, noise, values.shape)
    return replace(trial, angles=None, markers=Series(trial.time, model.marker_names, values))


def moved(trial, heading=0.0, shift=(0, 0, 0)):
    """A marker trial and its loads, turned about the vertical and then shifted."""
    turn = Rotation.from_euler("y", heading).as_matrix().T
    markers = Series(trial.time, trial.markers.names, trial.markers.values @ turn + shift)
    loads = [
        replace(
            each,
            force=each.force @ turn,
            point=each.point @ turn + shift,
            torque=each.torque @ turn,
            corners=None if each.corners is None else each.corners @ turn + shift,
        )
        for each in trial.loads
    ]
    return replace(trial, markers=markers, loads=loads)


def on_plates(trial, *spans, corners=True):
    """What plates that reach from x0 to x1 would read. A foot's load is spread over 8 cm."""
    plates = []
    for k, (x0, x1) in enumerate(spans):
        force = moment = 0
        for foot in trial.loads:
            for offset in np.linspace(-0.04, 0.04, 9):
                point = foot.point + np.array([offset, 0, 0])
                part = foot.force * ((x0 <= point[:, :1]) & (point[:, :1] < x1)) / 9
                force, moment = force + part, moment + np.cross(point, part)
        outline = np.array([(x0, 0, -0.3), (x1, 0, -0.3), (x1, 0, 0.3), (x0, 0, 0.3)])
        record = _record(f"plate {k + 1}", foot.time, force, moment)
        plates.append(replace(record, body=None, corners=outline if corners else None))
    return replace(trial, loads=plates)


def errors(found, truth, weight, rows=slice(20, -20)):
    """The worse foot's RMS error: x, y and z in body weights, and the centre of pressure in m."""
    delay, time = found.summary["delay_s"], truth.ground_forces.time
    worst = np.zeros(4)
    for side in "rl":
        names = [f"ground_force_{side}_{n}" for n in ("vx", "vy", "vz", "px", "pz")]
        ours = np.array([np.interp(time + delay, time, found.ground_forces[n]) for n in names])
        true = np.array([truth.ground_forces[n] for n in names])
        squares, bearing = ((ours - true) ** 2)[:, rows], true[1, rows] > weight / 2
        point = squares[3:, bearing].sum() / max(bearing.sum(), 1)
        worst = np.maximum(worst, np.sqrt([*squares[:3].mean(axis=1) / weight**2, point]))
    return worst
