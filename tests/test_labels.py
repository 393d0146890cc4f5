"""Marker sets as their makers publish them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from myostage.model.labels import recognise
from myostage.model.landmarks import LANDMARKS, MARKERS

SETS = {
    "Plug-in Gait": "LASI LASI, RPSI RPSI, RKNE RKNE, RTIB RTIB, LANK LANK, RTOE RTOE, RBAK BACK",
    "HBM": "LHEAD LHEAD, THEAD TOP, XYPH STRN, RLEE RELB, RMEE RMEL, RMW RWRA, LLW LWRB, "
    "RGTRO RTRO, FLTHI LTHI, LLEK LKNE, RMEK RKNM, RATI RTIB, LLSHA LTIB, LLM LANK, RMM RMED",
    "Helen Hayes": "V.Sacral SACR, R.ASIS RASI, R.Knee RKNE, L.Shank LTIB, R.Ankle RANK, "
    "L.Heel LHEE, R.Shoulder RSHO, L.Wrist LWRI, Top.Head TOP",
    "OpenSim": "R.Knee.Med RKNM, R.Thigh.Upper RTHI, R.MAnkle RMED, RLFC RKNE, RLMAL RANK, "
    "LMMAL LMED, RCAL RHEE, RACR RSHO, RHJC RHJC, R.SH3 RTIB",
    "IOR": "R_IAS RASI, L_IPS LPSI, R_FLE RKNE, L_FME LKNM, R_FAL RANK, R_TAM RMED, R_FCC RHEE, "
    "CV7 C7, SJN CLAV, L_SAE LSHO, R_HLE RELB, RVM RMT5, LCA LHEE",
    "Davis": "r should RSHO, sacrum SACR, l asis LASI, r bar 1 RTHI, r knee 1 RKNE, "
    "r knee 2 RFIB, l bar 2 LTIB, r mall RANK, l met LMT5",
    "spelled out": "R_Knee_Lateral RKNE, L.MedKnee LKNM, Right Medial Malleolus RMED, "
    "LLatAnkle LANK, R5thMet RMT5, LFMH LMT1, RTHAP RTHI, VSAC SACR",
    "sides last": "ASIS_R RASI, heel left LHEE, AnkleL LANK, knee-r RKNE",
    "OpenPose": "RHip RHIP, LHip LHIP, RKnee RKNEE, LAnkle LANKLE, RBigToe RBIGTOE, Neck NECK",
    "BlazePose": "left_hip LHIP, right_hip RHIP, left_knee LKNEE, right_foot_index RBIGTOE",
    "Kinect": "HipLeft LHIP, HipRight RHIP, KneeLeft LKNEE, SpineBase MIDHIP, Head CROWN",
    "OpenCap": "r.ASIS_study RASI, r_knee_study RKNE, L_mankle_study LMED, r_5meta_study RMT5",
}


@pytest.mark.parametrize("name", SETS)
def test_a_sets_labels_mean_their_landmarks(name):
    meanings = dict(pair.rsplit(" ", 1) for pair in SETS[name].split(", "))
    assert recognise(list(meanings)) == meanings


def test_keypoints_give_way_to_the_markers_predicted_from_them():
    found = recognise(["Neck", "RHip", "LHip", "RKnee", "r_knee_study"])
    assert found == {"r_knee_study": "RKNE"}


def test_a_bone_has_one_marker_and_a_users_word_comes_first():
    assert recognise(["RASI", "R_IAS", "*12"]) == {"RASI": "RASI"}
    assert recognise(["RASI", "M1", "RKNE"], {"M1": "R_IAS", "RKNE": "thigh_r"}) == {"M1": "RASI"}


def test_the_built_in_bodys_markers_mean_themselves(body):
    assert recognise(body.marker_names) == {name: name for name in body.marker_names}
    assert set(body.marker_names) == {name for name, each in MARKERS.items() if each.body}


@given(st.lists(st.text("RLrl_. ASIkne1#(", max_size=7), unique=True))
def test_any_labels_give_landmarks_or_nothing(labels):
    found = recognise(labels)
    assert set(found) <= set(labels)
    assert set(found.values()) <= set(LANDMARKS)
