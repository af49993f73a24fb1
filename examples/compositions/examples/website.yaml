apiVersion: platform.example.com/v1alpha1
kind: Website
metadata:
  name: shop
  namespace: default
spec:
  image: registry.example.com/shop:1.4.2
