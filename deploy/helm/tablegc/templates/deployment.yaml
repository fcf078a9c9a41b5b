apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tablegc.name" . }}
  {{- include "tablegc.metadata" . | nindent 2 }}
spec:
  # One, because a plan lives in the process that made it. Two are safe, so the old pod serves until
  # the new one has accepted its configuration.
  replicas: 1
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "tablegc.serviceLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tablegc.serviceLabels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ include "tablegc.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "tablegc.pod" . | nindent 6 }}
      containers:
        - {{- include "tablegc.container" . | nindent 10 }}
          command: [tablegcd, --config, /etc/tablegc/config/tablegc.yaml]
          ports:
            - {name: grpc, containerPort: 7450}
            - {name: metrics, containerPort: 9450}
          readinessProbe: {{ toJson .Values.readinessProbe }}
          livenessProbe: {{ toJson .Values.livenessProbe }}
          resources: {{ toJson .Values.resources }}
          {{- $archives := .Values.archives | default dict }}
          {{- $env := .Values.extraEnv | default list }}
          {{- if $archives.rcloneSecret }}
          {{- $env = append $env (dict "name" "RCLONE_CONFIG" "value" "/etc/tablegc/rclone/rclone.conf") }}
          {{- end }}
          {{- with $env }}
          env: {{ toJson . }}
          {{- end }}
          volumeMounts:
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
            {{- if or $archives.claim $archives.rcloneSecret }}
            - {name: tmp, mountPath: /tmp}
            {{- end }}
            {{- if $archives.claim }}
            - {name: archives, mountPath: /var/lib/tablegc}
            {{- end }}
            {{- if $archives.rcloneSecret }}
            - {name: rclone, mountPath: /etc/tablegc/rclone, readOnly: true}
            {{- end }}
            - {name: config, mountPath: /etc/tablegc/config, readOnly: true}
            - {name: tokens, mountPath: /etc/tablegc/tokens, readOnly: true}
            {{- if .Values.postgresSecret }}
            - {name: postgres, mountPath: /etc/tablegc/postgres, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/tablegc/tls, readOnly: true}
            {{- end }}
        {{- range .Values.extraContainers }}
        - {{ toJson . }}
        {{- end }}
      volumes:
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
        {{- if or $archives.claim $archives.rcloneSecret }}
        - {name: tmp, emptyDir: {}}
        {{- end }}
        {{- with $archives.claim }}
        - name: archives
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
        {{- with $archives.rcloneSecret }}
        - name: rclone
          secret: {secretName: {{ quote . }}}
        {{- end }}
        - name: config
          configMap: {name: {{ include "tablegc.name" . }}}
        - name: tokens
          secret: {secretName: {{ quote .Values.tokensSecret }}}
        {{- with .Values.postgresSecret }}
        - name: postgres
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
