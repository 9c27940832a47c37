# The state chart. Each tick the first transition whose guards allow it fires; a state's own transitions
# are tried in the order given here, and then its parent's.
version: 1
initial: cruise
states:
  - cruise
  - follow
  - name: overtake
    initial: prepare
    children: [prepare, pull_out, pass, return, abort]
  - yield
  - stop
  - emergency

transitions:
  # Listed on every leaf, since a rule on `overtake` would come after those of its children.
  - source: [cruise, follow, yield, stop, overtake.prepare, overtake.pull_out, overtake.pass, overtake.return, overtake.abort]
    dest: emergency
    conditions: [collision_imminent]
  - {source: [overtake.pass, overtake.return, overtake.abort], dest: emergency, conditions: [caught_from_behind]}
  - {source: emergency, dest: overtake.abort, conditions: [calm_again, on_wrong_side]}
  - {source: emergency, dest: cruise, conditions: [calm_again]}

  - {source: [cruise, follow, stop, overtake.prepare], dest: yield, conditions: [person_ahead]}
  - {source: yield, dest: cruise, unless: [person_ahead]}
  - {source: [cruise, follow], dest: stop, conditions: [line_ahead]}
  - {source: [cruise, follow], dest: stop, conditions: [sensor_failed]}
  - {source: stop, dest: cruise, unless: [line_ahead, sensor_failed]}

  - {source: cruise, dest: follow, conditions: [leader_near]}
  - source: follow
    dest: overtake.prepare
    conditions: [driver_wants, worth_passing, passing_lane_exists, model_is_familiar, markings_allow, rested]
  - source: [cruise, follow]
    dest: overtake.return
    conditions: [out_of_position, rested, may_move_in, worth_returning, home_clear_behind, home_clear_ahead, room_to_steer, not_chased]
  - {source: follow, dest: cruise, unless: [leader_near]}

  - {source: overtake.prepare, dest: follow, unless: [driver_wants]}
  - {source: overtake.prepare, dest: follow, unless: [worth_passing]}
  - source: overtake.prepare
    dest: overtake.pull_out
    conditions:
      - oncoming_clear
      - sight_clear
      - markings_allow
      - room_to_return
      - clear_behind
      - clear_ahead
      - not_chased
      - people_clear
      - room_to_steer
      - close_enough
      - signalled
  - {source: overtake.prepare, dest: follow, conditions: [timed_out]}

  - source: [overtake.pull_out, overtake.pass]
    dest: overtake.return
    conditions: [target_passed, home_clear_behind, home_clear_ahead, room_beside, worth_returning, may_move_in, not_chased]
  # When a pass stops being safe, it takes whichever way out of the passing lane is quicker.
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [people_clear]}
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [room_to_return]}
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [oncoming_clear]}
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [sight_clear]}
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [markings_allow]}
  - {source: [overtake.pull_out, overtake.pass], dest: overtake.abort, conditions: [abort_is_quicker], unless: [clear_behind]}
  - {source: overtake.pull_out, dest: overtake.abort, conditions: [abort_is_quicker], unless: [clear_ahead]}
  - {source: overtake.pull_out, dest: overtake.pass, conditions: [in_passing_lane]}
  # On a one-way road it may stay in the lane that it has moved to.
  - {source: overtake.pass, dest: follow, conditions: [leader_near], unless: [on_wrong_side]}
  - {source: overtake.pass, dest: cruise, conditions: [timed_out], unless: [on_wrong_side]}

  - {source: overtake.return, dest: overtake.pass, conditions: [before_the_line], unless: [room_beside]}
  - {source: [overtake.return, overtake.abort], dest: cruise, conditions: [back_in_lane]}
  - {source: overtake.abort, dest: overtake.pass, unless: [abort_is_quicker]}
