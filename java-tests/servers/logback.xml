<configuration>
  <appender name="audit" class="com.acme.store.AuditAppender">
    <encoder>
      <pattern>%date %thread %message</pattern>
    </encoder>
  </appender>
  <logger name="com.acme.store" level="INFO">
    <appender-ref ref="audit"/>
  </logger>
  <root level="OFF"/>
</configuration>
