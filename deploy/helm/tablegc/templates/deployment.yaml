{{- $archives := .Values.archives | default dict }}
{{- $security := include "tablegc.serviceSecurityContext" . | fromYaml }}
{{- $tmp := or $archives.claim $archives.rcloneSecret }}
{{- range .Values.extraVolumeMounts }}
{{- if eq (clean .mountPath) "/tmp" }}{{ $tmp = false }}{{ end }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tablegc.name" . }}
  {{- include "tablegc.metadata" (dict "root" . "annotations" .Values.deploymentAnnotations) | nindent 2 }}
spec:
  # One, because a plan lives in the process that made it. Two are safe, so the old pod serves until
  # the new one has accepted its configuration.
  replicas: 1
  strategy:
    {{- if $archives.claim }}
    # But a new pod on another node would wait for ever for a volume that only one node can mount.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "tablegc.serviceLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tablegc.podLabels" (dict "root" . "selector" (include "tablegc.serviceLabels" .)) | nindent 8 }}
      annotations:
        checksum/config: {{ include "tablegc.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "tablegc.pod" . | nindent 6 }}
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: {{ .Values.automountServiceAccountToken | default false }}
      securityContext: {{ toJson $security }}
      {{- with .Values.extraInitContainers }}
      initContainers: {{ toJson . }}
      {{- end }}
      containers:
        - {{- include "tablegc.container" . | nindent 10 }}
          command: [tablegcd, --config, /etc/tablegc/config/tablegc.yaml]
          ports:
            - {name: grpc, containerPort: 7450}
            - {name: metrics, containerPort: 9450}
          readinessProbe: {{ toJson .Values.readinessProbe }}
          livenessProbe: {{ toJson .Values.livenessProbe }}
          resources: {{ toJson .Values.resources }}
          {{- $env := .Values.extraEnv | default list }}
          {{- if $archives.rcloneSecret }}
          {{- $env = append $env (dict "name" "RCLONE_CONFIG" "value" "/etc/tablegc/rclone/rclone.conf") }}
          {{- end }}
          {{- with $env }}
          env: {{ toJson . }}
          {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          volumeMounts:
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
            {{- if $tmp }}
            - {name: archives-tmp, mountPath: /tmp}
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
        {{- if $tmp }}
        - {name: archives-tmp, emptyDir: {}}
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
          secret:
            secretName: {{ quote . }}
            {{- if hasKey $security "fsGroup" }}
            defaultMode: 288 # 0440. libpq refuses a client key that everyone can read.
            {{- end }}
        {{- end }}
        {{- with .Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
