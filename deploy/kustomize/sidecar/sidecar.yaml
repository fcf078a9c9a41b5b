apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  template:
    metadata:
      labels:
        tablegc/sidecar: "true" # The PodMonitor and the NetworkPolicies find the pod by this.
    spec:
      initContainers:
        # The kubelet gets no probe, since each kind could take the database down: a startup probe
        # holds it back, a readiness probe counts for the whole pod, and the pod is unready from a
        # kill for liveness until the container runs again.
        - name: tablegc
          image: tablegc:0.3.0
          restartPolicy: Always
          command: [tablegc-sidecar, /etc/tablegc/config/tablegc.yaml]
          env:
            # The liveness probe. tablegc-sidecar asks for /healthz, which has no TLS and needs no
            # database, and replaces tablegcd inside the container after so many failures in a row.
            - {name: PROBE_PORT, value: "9450"}
            - {name: PROBE_FAILURES, value: "20"}
            # A kill for memory would make the pod unready too. So tablegc-sidecar replaces a tablegcd
            # that has grown beyond this, before the container reaches its limit. Raise both together.
            - {name: MAX_MEMORY_MIB, value: "576"}
            # For `kubectl exec ... -- tablegc`.
            - {name: TABLEGC_TOKEN_FILE, value: /etc/tablegc/tokens/admin}
            # The remotes that `archive_to` can name.
            - {name: RCLONE_CONFIG, value: /etc/tablegc/rclone/rclone.conf}
            - {name: TMPDIR, value: /var/tmp/tablegc}
          ports:
            - {name: tablegc-api, containerPort: 7450}
            - {name: tablegc-metrics, containerPort: 9450}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            # 100,000 tables take at most 512 MiB. The rest is for pg_dump and rclone.
            limits: {memory: 768Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tablegc-config, mountPath: /etc/tablegc/config, readOnly: true}
            - {name: tablegc-postgres, mountPath: /etc/tablegc/postgres, readOnly: true}
            - {name: tablegc-client-key, mountPath: /etc/tablegc/client-key, readOnly: true}
            - {name: tablegc-tokens, mountPath: /etc/tablegc/tokens, readOnly: true}
            - {name: tablegc-tls, mountPath: /etc/tablegc/tls, readOnly: true}
            - {name: tablegc-rclone, mountPath: /etc/tablegc/rclone, readOnly: true}
            - {name: tablegc-tmp, mountPath: /var/tmp/tablegc}
      # All optional, or a missing one would keep the pod from starting.
      volumes:
        - name: tablegc-config
          configMap: {name: tablegc, optional: true}
        - name: tablegc-postgres
          secret: {secretName: tablegc-postgres, optional: true}
        # The same again for sslkey, in mode 0440: libpq refuses a key that everyone can read. Only a
        # pod with an fsGroup can read these files, so the password does not come from here.
        - name: tablegc-client-key
          secret: {secretName: tablegc-postgres, optional: true, defaultMode: 288}
        - name: tablegc-tokens
          secret: {secretName: tablegc-tokens, optional: true}
        - name: tablegc-tls
          secret: {secretName: tablegc-tls, optional: true}
        - name: tablegc-rclone
          secret: {secretName: tablegc-rclone, optional: true}
        # An archive passes through here on its way to a remote, and back.
        - name: tablegc-tmp
          emptyDir: {}
