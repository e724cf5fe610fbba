# qwen.yaml for a 24 GB card: the same model, with its language layers in 4 bits.
extends: qwen.yaml
load_in_4bit: true
pack_tokens: 4096
