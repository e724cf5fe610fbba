# qwen.yaml on Windows VMs, which machines.yaml lists as docs/vm.md shows. Each VM plays one
# episode at a time, so a group of eight runs in waves on fewer.
extends: qwen.yaml

# Our seeded Notepad tasks. For WAA's own, which need VMs that can be restored, add:
#   --env 'WAA-*' --env_args.tasks FOLDER --heldout_task_names 'NAME,...'
env: gui/WAA-notepad-v0
env_args: {machines: machines.yaml}

updates: 100
groups_per_update: 1
num_generations: 8
heldout_episodes: 24
save_steps: 1
