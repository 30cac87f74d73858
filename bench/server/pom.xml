<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of a standalone HBase with its Thrift and REST gateways. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>colonnade</groupId>
  <artifactId>hbase-peer</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <properties>
    <hbase.version>2.6.1</hbase.version>
  </properties>
  <dependencies>
    <!-- Only Hadoop 3 can sync a local file. Coming first, this also picks the others' jars. -->
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
      <version>${hbase.version}-hadoop3</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-thrift</artifactId>
      <version>${hbase.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-rest</artifactId>
      <version>${hbase.version}</version>
    </dependency>
    <!-- The gateways would bring that of Hadoop 2. -->
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-auth</artifactId>
      <version>3.3.5</version>
    </dependency>
  </dependencies>
</project>
