# The volume of rayjob.yaml, and a job that downloads the corpora to it. They have not been run on a cloud.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cpcc
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 200Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cpcc-download
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: download
          image: registry.example.com/cpcc # CHANGE
          command: [cpcc, download, wmt20-en-de, bcontrast, --to, /mnt/cpcc/data]
          volumeMounts:
            - {name: cpcc, mountPath: /mnt/cpcc}
      volumes:
        - name: cpcc
          persistentVolumeClaim: {claimName: cpcc}
