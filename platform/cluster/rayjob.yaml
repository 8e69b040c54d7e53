# The paper's English-German run on one pod with 8 GPUs, for KubeRay 1.6 or later.
# It has not been run on a cloud. docs/deploying.md gives the steps; set what is marked CHANGE.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: cpcc-paper
spec:
  entrypoint: >-
    python /opt/cpcc/jobs/finetune.py --recipe paper --workers 8
    --parallel /mnt/cpcc/data/wmt20-en-de
    --train /mnt/cpcc/data/bcontrast/train.json
    --dev /mnt/cpcc/data/bcontrast/dev.json
    --test /mnt/cpcc/data/bcontrast/test1_corpus-with_gold_references.json
  # Each retry gets a new cluster, and resumes from the newest checkpoint on the volume.
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: ray-head
              image: registry.example.com/cpcc # CHANGE
              env:
                - {name: CPCC_ROOT, value: /mnt/cpcc/runs}
                - {name: MLFLOW_TRACKING_URI, value: "http://mlflow.example.com:5000"} # CHANGE, or remove
                # Seconds to write a checkpoint after `ray job stop`. Ray's default is 3.
                - {name: RAY_JOB_STOP_WAIT_TIME_S, value: "120"}
              resources:
                limits: {cpu: "64", memory: 400Gi, nvidia.com/gpu: "8"}
              volumeMounts:
                - {name: cpcc, mountPath: /mnt/cpcc}
          volumes:
            - name: cpcc
              persistentVolumeClaim: {claimName: cpcc}
