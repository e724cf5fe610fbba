# For `ray up`, once each YOUR_ value is filled in. See docs/scale.md.
cluster_name: gui-gym
max_workers: 8
idle_timeout_minutes: 10

docker:
  image: YOUR_IMAGE  # Built from this project's Dockerfile.
  container_name: gui-gym
  run_options: [--init, --env GUI_GYM_RAY=auto, --env RAY_USAGE_STATS_ENABLED=0]

auth:
  ssh_user: ubuntu

provider:
  type: azure
  location: eastus
  resource_group: gui-gym
  use_internal_ips: true  # No node gets a public address.
  cache_stopped_nodes: false

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # It runs the evaluation or the trainer, and no env.
    node_config:
      azure_arm_parameters: &node
        vmSize: Standard_D4s_v5
        imagePublisher: Canonical
        imageOffer: ubuntu-24_04-lts
        imageSku: server
        imageVersion: latest
        osDiskSize: 100
  local_backends:
    max_workers: 8
    resources: {CPU: 16}
    node_config:
      azure_arm_parameters: {<<: *node, vmSize: Standard_D16s_v5, priority: Spot}
  waa_hosts:
    # Each host's image holds a WAA container named "waa", prepared as in docs/vm.md.
    max_workers: 0
    resources: {CPU: 1, gui_gym_vm: 1}
    initialization_commands:
      - docker start waa
    worker_setup_commands:
      - "echo 'vms: [{url: \"127.0.0.1:5000\", qmp: \"127.0.0.1:7200\"}]' > ~/machines.yaml"
    node_config:
      azure_arm_parameters:
        <<: *node
        vmSize: Standard_D8s_v5  # It has nested virtualisation.
        imageId: YOUR_WAA_HOST_IMAGE
        priority: Spot

initialization_commands:
  - cloud-init status --wait || true
  - which docker || (sudo apt-get update && sudo apt-get install --yes docker.io)
  - sudo usermod --append --groups docker "$USER"
setup_commands: []
head_setup_commands:
  - >-
    pip install azure-common azure-identity azure-mgmt-compute azure-mgmt-network
    azure-mgmt-resource azure-mgmt-resource-deployments
  - "echo 'vms: []' > ~/machines.yaml"
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --include-dashboard=false
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
