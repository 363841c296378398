# Serves the models bundled in the image. docs/deployment.md says what to change.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fibrecast
spec:
  replicas: 2
  selector:
    matchLabels: &labels {app.kubernetes.io/name: fibrecast}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: *labels
      # An annotation cannot carry the API key, so it names the metrics port, which needs none.
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would set FIBRECAST_PORT to the Service's address.
      terminationGracePeriodSeconds: 35
      containers:
        - name: fibrecast
          image: fibrecast:0.2.0
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9100}  # The Service does not expose it.
          env:
            - {name: FIBRECAST_METRICS_PORT, value: "9100"}
            # The Service keeps sending requests for a few seconds after a pod gets SIGTERM.
            - {name: FIBRECAST_LINGER_SECONDS, value: "5"}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - name: FIBRECAST_ALLOWED_HOSTS
              value: >-
                fibrecast.$(NAMESPACE) fibrecast.$(NAMESPACE).svc
                fibrecast.$(NAMESPACE).svc.cluster.local
          envFrom:
            - secretRef: {name: fibrecast, optional: true}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 512Mi}}
---
apiVersion: v1
kind: Service
metadata:
  name: fibrecast
spec:
  selector: {app.kubernetes.io/name: fibrecast}
  ports:
    - {name: http, port: 80, targetPort: http}
