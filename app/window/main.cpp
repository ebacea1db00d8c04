// PLACEHOLDER
int main() {}
