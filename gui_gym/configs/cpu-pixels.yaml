# A small vision model learns which button to click from the screenshot alone, on a CPU.
model: HuggingFaceTB/SmolVLM-256M-Instruct
processor_args:
  do_image_splitting: false
  size: {longest_edge: 512}
device: cpu
# Use float32 on a CPU without AVX-512 BF16, where this is several times slower.
dtype: bfloat16
pack_tokens: 1024

env: gui/MiniWoB-identify-shape-v0
max_episode_steps: 1
num_envs: 12
cohorts: 1

screenshot: true
tree: false
set_of_marks: true
# `element` would put the tree's names into the grammar.
targets: [id]
verbs: [click]
history: 0

updates: 130
groups_per_update: 4
num_generations: 12
learning_rate: 3.0e-4
entropy_coef: 0.1
