"""Reaches for a ball, which turns green. Start `myostage live msms://127.0.0.1:11114` first."""

import math
import sys
import time

from myostage import StageClient

with StageClient(*sys.argv[1:2]) as stage:
    stage.set("ball", create="sphere", position=[0.58, 1.3, 0.16], colour="#ff9d1e")
    stage.set("prompt", text="Reach for the ball")
    for frame in range(1, 51):
        stage.pose({"Sh_FE": math.radians(1.2 * frame), "Elbow_FE": math.radians(0.6 * frame)})
        time.sleep(0.02)
    stage.send([("ball", "colour", "#2fbf4a"), ("prompt", "text", "Well done")])
