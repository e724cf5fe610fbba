# Qwen2.5-VL on our Android tasks, from pixels and in its own mobile dialect, for one 80 GB GPU.
# Each env needs an emulator. List them in a file given as GUI_GYM_MACHINES: see docs/android.md.
extends: qwen.yaml
dialect: qwen2.5-vl-mobile

env: gui/Android-*-v0
verbs: [click, long_press, drag, type, open_app, back, home, done, fail]
text_characters: 60

groups_per_update: 2
heldout_episodes: 24
heldout_every: 50
