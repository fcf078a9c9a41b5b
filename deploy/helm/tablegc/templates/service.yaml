apiVersion: v1
kind: Service
metadata:
  name: {{ include "tablegc.name" . }}
  {{- include "tablegc.metadata" (dict "root" . "annotations" .Values.serviceAnnotations) | nindent 2 }}
spec:
  selector:
    {{- include "tablegc.serviceLabels" . | nindent 4 }}
  ports:
    # A service mesh takes the protocol from here, and cannot read gRPC inside TLS.
    - {name: grpc, port: 7450, targetPort: grpc, appProtocol: {{ if .Values.tls.secret }}tls{{ else }}grpc{{ end }}}
    - {name: metrics, port: 9450, targetPort: metrics, appProtocol: http}
