# A small vision model on a CPU, shown the screenshot beside the tree.
model: HuggingFaceTB/SmolVLM-256M-Instruct
processor_args:
  # One tile of 256 px. The three sizes go together: image_seq_len is (side / 64) squared.
  do_image_splitting: false
  size: {longest_edge: 256}
  max_image_size: {longest_edge: 256}
  image_seq_len: 16
device: cpu
pack_tokens: 1024

env: gui/MiniWoB-enter-text-dynamic-v0
max_episode_steps: 4

screenshot: true
# A model this small copies its last action when it is shown one.
history: 0
verbs: [click, type]
text_characters: 12

updates: 32
groups_per_update: 1
num_generations: 32
learning_rate: 3.0e-4
step_weight: 1.0
gamma: 0.5
# These three keep it from unlearning "Submit" before it has learned when to press it.
adam_beta1: 0.5
balance_prompts: true
entropy_coef: 0.1
