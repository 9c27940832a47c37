"""What the guards, states and features mean, for somebody who has not read the chart."""

# For when a guard fails, and for when it holds. One that is declared with `facts` needs none here.
GUARD_WORDS = {
    "collision_imminent": ("ordinary braking will do", "ordinary braking would not avoid a collision"),
    "calm_again": ("the danger is not yet over", "the danger is over"),
    "person_ahead": ("nobody near has to be let across", "it has to let somebody cross"),
    "line_ahead": ("no light or stop sign near holds it", "a light or a stop sign holds it"),
    "leader_near": ("the vehicle ahead is too far off to hold it up", "it has come up behind a vehicle"),
    "close_enough": ("it is still too far behind to pull out", "it is close enough to pull out"),
    "driver_wants": ("the driver model does not want to pass", "the driver model wants to pass"),
    "worth_passing": ("passing would gain too little speed", "passing would gain speed"),
    "rested": ("its last manoeuvre has only just ended", "it has paused since its last manoeuvre"),
    "signalled": ("it has only just begun to indicate", "it has indicated for long enough"),
    "timed_out": ("its time in this state is not up", "its time in this state is up"),
    "oncoming_clear": ("oncoming traffic leaves too little time", "oncoming traffic leaves enough time"),
    "sight_clear": ("it cannot see far enough", "it can see far enough"),
    "markings_allow": (
        "a solid line, light, stop sign or crosswalk forbids the pass",
        "the road's markings allow the pass",
    ),
    "room_to_return": (
        "it would not get past and back into its lane in time",
        "it can get past and back in time",
    ),
    "clear_behind": ("somebody is too close behind in the passing lane", "the passing lane is clear behind"),
    "clear_ahead": (
        "somebody is beside it or too close ahead in the passing lane",
        "the passing lane is clear ahead",
    ),
    "people_clear": ("a person is on or near the road that the pass needs", "no person is in the way"),
    "room_to_steer": ("it is too close to steer round what is ahead", "it has room to steer round"),
    "abort_is_quicker": ("finishing the pass is the better way out", "dropping back is the quicker way out"),
    "in_passing_lane": ("it has not reached the passing lane", "it has reached the passing lane"),
    "back_in_lane": ("it is not yet back in its lane", "it is back in its lane"),
    "target_passed": ("it is not yet past", "it is past"),
    "home_clear_behind": ("it would cut in on somebody", "its lane is clear behind"),
    "home_clear_ahead": ("somebody is too close ahead in its lane", "its lane is clear ahead"),
    "room_beside": ("there is no room beside it to move in", "there is room beside it to move in"),
    "worth_returning": ("it would soon have to pull out again", "moving in is worth it"),
    "caught_from_behind": (
        "nobody behind would catch it in the oncoming lane",
        "somebody behind would catch it in the oncoming lane",
    ),
    "not_chased": ("somebody is about to run into it from behind", "nobody is about to run into it"),
    "may_move_in": ("the road's markings forbid a lane change", "the road's markings allow a lane change"),
    "before_the_line": ("it has crossed the lane line", "it has not yet crossed the lane line"),
}
NO_LEADER = "there is no vehicle ahead in its lane"

# By behaviour, after "it is".
DOINGS = {
    "cruise": "driving freely",
    "follow": "following",
    "yield": "giving way to a person",
    "stop": "stopping for a light or a stop sign",
    "emergency": "dealing with an emergency",
    "overtake.prepare": "waiting for a chance to pass",
    "overtake.pull_out": "pulling out",
    "overtake.pass": "passing",
    "overtake.return": "moving back in",
    "overtake.abort": "giving up a pass",
}

FEATURE_WORDS = {
    "speed": "its own speed",
    "speed_loss": "the speed that it loses behind the vehicle ahead",
    "leader_gap": "the gap to that vehicle",
    "leader_length": "that vehicle's length",
    "following_time": "how long it has been behind it",
    "oncoming_gap": "until it meets oncoming traffic, leaving out any that is about to go by",
    "sight_distance": "how far it can see",
}
