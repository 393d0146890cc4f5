"""A motion, replayed through each posing protocol, arrives as it left."""

from dataclasses import replace

import numpy as np
import pytest

from myostage.analysis.anatomy import body_frames
from myostage.analysis.motion_packets import send_motion
from myostage.model.model import parts_of
from myostage.signals.series import Series
from myostage.stage.puppet import Puppet
from myostage.streams.playback import Playback

from helpers.sources import free_port, listening

ENDS = ["calcn_r", "calcn_l", "lunate_r", "lunate_l", "head"]


@pytest.fixture(scope="module")
def motion(library):
    """Twenty poses from all over the routine, of which the fourth is missing."""
    whole = library.routine().motion
    angles = whole.angles[np.linspace(0, len(whole.time) - 1, 20).astype(int)]
    angles[3], time = np.nan, np.arange(20) / 100
    active = Series(time, ["soleus_l"], time[:, None] + 0.5)
    return replace(whole, time=time, angles=angles, activations=active, lines=None)


@pytest.mark.parametrize(
    ("url", "metres"),
    [
        ("msms://127.0.0.1:0", 1e-5),
        ("msms://127.0.0.1:0?form=json", 1e-9),
        ("dflow://127.0.0.1:{}", 0.005),
        ("dflow://127.0.0.1:{}?link=reconnect&separator=tab&angles=degrees", 0.005),
    ],
)
def test_hands_feet_and_head_arrive_where_they_were(motion, url, metres):
    with listening(url.format(free_port())) as heard:
        to = heard.url + "?form=json" * url.endswith("json")
        assert send_motion(motion, 100, to, Playback()) == 19
        packets = [heard.packet() for _ in range(19)]
    puppet, poses = Puppet(motion.model), []
    for packet in packets:
        puppet.apply(packet)
        poses.append(puppet.q)
    sent, arrived = (
        body_frames(parts_of(motion.model), q, ENDS)[0]
        for q in (np.delete(motion.angles, 3, axis=0), np.array(poses))
    )
    assert np.abs(arrived - sent).max() < metres
    if url.startswith("dflow"):
        assert {n: a for n, a in packets[3].activations.items() if a} == {"L_Soleus": 0.54}
