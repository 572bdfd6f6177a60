<!-- Neo4j Community and its shell, for the tests, the benchmark and the demo. `./dev` copies the jars under build/. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>glossa</groupId>
  <artifactId>local-neo4j</artifactId>
  <version>1</version>
  <properties>
    <neo4j.version>5.26.12</neo4j.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${neo4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>cypher-shell</artifactId>
      <version>${neo4j.version}</version>
    </dependency>
  </dependencies>
</project>
