# Embeds the lab's Java programs, which it compiles on first use against the Kafka that it is to run.
set(java ${PROJECT_SOURCE_DIR}/testbed/lab/java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${java}/Nodes.java ${java}/Subscription.java)
file(READ ${java}/Nodes.java nodes_java)
file(READ ${java}/Subscription.java subscription_java)
configure_file(testbed/lab/java_sources.cpp.in generated/java_sources.cpp @ONLY)
target_sources(ml_testbed_lab PRIVATE ${PROJECT_BINARY_DIR}/generated/java_sources.cpp)
