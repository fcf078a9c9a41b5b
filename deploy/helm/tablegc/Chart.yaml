apiVersion: v2
name: tablegc
description: A garbage collector for PostgreSQL tables
version: 0.3.0
appVersion: 0.3.0
